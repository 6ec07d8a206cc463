/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The server is this host, so a file has two names. What is done through one of
 * them is checked through the other. Any failure ends the program.
 */
#ifndef NFS_EXERCISE_H
#define NFS_EXERCISE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

struct file_names {
	char nfs[PATH_MAX];
	char local[PATH_MAX];
};

struct settings {
	const char *mount;
	const char *export;
	size_t offset;
	size_t misalign;
	size_t drop_us;
	size_t patience;
};

extern struct settings settings;

/* check.c */
void set_step(const char *operation, size_t size);
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *fmt, ...);
#define MUST(call) must((call), #call)
ssize_t must(ssize_t result, const char *call);
void *allocate(size_t size);
char *new_pattern(size_t size);
char *new_text(size_t length);
void expect_bytes(const char *what, const void *expected, size_t expected_size,
		  const void *seen, size_t seen_size);
void expect_contents(const char *path, const void *expected, size_t size);
void new_names(struct file_names *names);
void new_file(struct file_names *names, const void *contents, size_t size);
void await(const char *what, bool (*holds)(const void *), const void *argument);

/* transport.c */
struct chunk_counts {
	unsigned long long counts[5];
};

void count_chunks(struct chunk_counts *now);
unsigned int chunks_used_since(const struct chunk_counts *before);
unsigned long count_backchannels(void);

/* drop.c */
void drop_connections(void);
pid_t start_drop(size_t delay_us);
void finish_drop(pid_t child);

/* data.c */
void direct_write(size_t size);
void direct_read(size_t size);
void short_read(size_t size);
void sparse_read(size_t size);
void buffered_write(size_t size);
void buffered_read(size_t size);

/* names.c */
void make_symlink(size_t length);
void read_symlink(size_t length);
void read_directory(size_t name_bytes);

/* attributes.c */
void set_posix_acl(size_t users);
void get_posix_acl(size_t users);
void set_nfs4_acl(size_t users);
void get_nfs4_acl(size_t users);
void set_xattr(size_t size);
void get_xattr(size_t size);
void list_xattrs(size_t name_bytes);

/* callbacks.c */
void recall(size_t files);
void drop_then_recall(size_t files);
void recall_then_drop(size_t files);
void recall_or_return(size_t files);
void drop_then_try_recall(size_t files);
void recall_until_answered(size_t files);
void recall_then_unmount(size_t files);
void wait_for_lock(size_t times);
void copy_on_server(size_t size);

#endif
