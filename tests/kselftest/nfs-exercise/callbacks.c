// SPDX-License-Identifier: GPL-2.0
/* What makes the server call the client */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "exercise.h"

#define FILE_SIZE 101
#define RECALL_GRACE_US 300000

/* Whether a line of /proc/locks about the file has @word. */
static bool is_locked(const struct file_names *names, const char *word)
{
	FILE *locks = fopen("/proc/locks", "r");
	char line[256], inode[32];
	bool found = false;
	struct stat status;

	if (!locks)
		fail("cannot read /proc/locks");
	MUST(stat(names->local, &status));
	snprintf(inode, sizeof(inode), ":%lu ", (unsigned long)status.st_ino);
	while (!found && fgets(line, sizeof(line), locks))
		found = strstr(line, word) && strstr(line, inode);
	fclose(locks);
	return found;
}

/* The server delegates only once it knows that its callbacks arrive. */
static bool gets_delegation(const void *argument)
{
	struct file_names *names = *(struct file_names *const *)argument;
	char *contents = new_pattern(FILE_SIZE);

	new_file(names, contents, FILE_SIZE);
	expect_contents(names->nfs, contents, FILE_SIZE);
	free(contents);
	return is_locked(names, "DELEG");
}

static struct file_names *delegate(size_t count)
{
	struct file_names *files = allocate(count * sizeof(*files)), *file;

	for (file = files; file < files + count; file++)
		await("a delegation", gets_delegation, &file);
	return files;
}

/* Opening a delegated file for writing starts its recall. */
static bool can_be_written(const void *path)
{
	int fd = open(path, O_WRONLY | O_NONBLOCK);

	if (fd < 0 && errno == EWOULDBLOCK)
		return false;
	close((int)MUST(fd));
	return true;
}

static void start_recalls(const struct file_names *files, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++)
		if (can_be_written(files[i].local))
			fail("a delegation went without a recall");
}

/* An idle client would not reconnect, nor hear that its backchannel is down. */
static bool has_new_backchannel(const void *before)
{
	struct statfs unused;

	MUST(statfs(settings.mount, &unused));
	return count_backchannels() > *(const unsigned long *)before;
}

static void reconnect(void)
{
	unsigned long before = count_backchannels();

	drop_connections();
	await("a new backchannel", has_new_backchannel, &before);
}

/* A client that still trusted its delegation would read from its cache. */
static void change_and_reread(struct file_names *files, size_t count)
{
	char *contents = new_pattern(FILE_SIZE + 1);
	size_t i;
	int fd;

	for (i = 0; i < count; i++) {
		await("a delegation's return", can_be_written, files[i].local);
		fd = (int)MUST(open(files[i].local, O_WRONLY));
		MUST(write(fd, contents, FILE_SIZE + 1));
		expect_contents(files[i].nfs, contents, FILE_SIZE + 1);
		close(fd);
	}
	free(contents);
	free(files);
}

void recall(size_t files)
{
	struct file_names *names = delegate(files);

	start_recalls(names, files);
	change_and_reread(names, files);
}

void drop_then_recall(size_t files)
{
	struct file_names *names = delegate(files);

	reconnect();
	start_recalls(names, files);
	change_and_reread(names, files);
}

/*
 * nfsd gives a recall up with its connection, and waits for the lease to end.
 * The client returns a delegation by itself before it changes the file's mode.
 */
static void return_unasked(const struct file_names *files, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++)
		MUST(chmod(files[i].nfs, 0600));
}

void recall_then_drop(size_t files)
{
	struct file_names *names = delegate(files);

	start_recalls(names, files);
	reconnect();
	return_unasked(names, files);
	change_and_reread(names, files);
}

/* Return: whether the first recall had been answered by then. */
static bool recall_briefly(const void *files)
{
	size_t count = *(const size_t *)files;
	struct file_names *names = delegate(count);
	bool answered;

	start_recalls(names, count);
	usleep(RECALL_GRACE_US);
	answered = can_be_written(names->local);
	return_unasked(names, count);
	change_and_reread(names, count);
	return answered;
}

void recall_or_return(size_t files)
{
	recall_briefly(&files);
}

/* If nfsd cannot set the new backchannel up, it makes no recall until the next. */
void drop_then_try_recall(size_t files)
{
	reconnect();
	recall_briefly(&files);
}

/* nfsd also gives up a recall that it makes while the backchannel is bound anew. */
void recall_until_answered(size_t files)
{
	await("a recall that is answered", recall_briefly, &files);
}

void recall_then_unmount(size_t files)
{
	struct file_names *names = delegate(files);
	size_t i;

	start_recalls(names, files);
	MUST(umount(settings.mount));
	for (i = 0; i < files; i++)
		await("a delegation's return", can_be_written, names[i].local);
	free(names);
}

static void set_lock(int fd, int command, short type)
{
	struct flock lock = { .l_type = type };

	MUST(fcntl(fd, command, &lock));
}

static void *take_lock(void *fd)
{
	set_lock(*(const int *)fd, F_OFD_SETLKW, F_WRLCK);
	return NULL;
}

static bool has_waiter(const void *names)
{
	return is_locked(names, "->");
}

/* From NFSv4.1 on, the server tells a waiter that the lock is free. */
void wait_for_lock(size_t times)
{
	struct file_names names;
	pthread_t waiter;
	int local, nfs;

	new_file(&names, "", 0);
	local = (int)MUST(open(names.local, O_RDWR));
	nfs = (int)MUST(open(names.nfs, O_RDWR));
	while (times--) {
		struct flock holder = { .l_type = F_WRLCK };

		set_lock(local, F_OFD_SETLKW, F_WRLCK);
		if (pthread_create(&waiter, NULL, take_lock, &nfs))
			fail("cannot start a thread");
		await("the client to ask for the lock", has_waiter, &names);
		set_lock(local, F_OFD_SETLK, F_UNLCK);
		pthread_join(waiter, NULL);
		MUST(fcntl(local, F_OFD_GETLK, &holder));
		if (holder.l_type != F_WRLCK)
			fail("the client has a lock that the server does not know");
		set_lock(nfs, F_OFD_SETLK, F_UNLCK);
	}
	MUST(close(nfs));
	close(local);
}

/* A server may do a large COPY in the background, and call when it is done. */
void copy_on_server(size_t size)
{
	char *contents = new_pattern(size);
	struct file_names source, copy;
	size_t left, copied;
	int from, to;

	new_file(&source, contents, size);
	new_file(&copy, "", 0);
	from = (int)MUST(open(source.nfs, O_RDONLY));
	to = (int)MUST(open(copy.nfs, O_WRONLY));
	for (left = size; left; left -= copied) {
		copied = MUST(copy_file_range(from, NULL, to, NULL, left, 0));
		if (!copied)
			fail("the copy ended %zu bytes early", left);
	}
	MUST(close(to));
	MUST(close(from));
	expect_contents(copy.local, contents, size);
	free(contents);
}
