// SPDX-License-Identifier: GPL-2.0
/*
 * Many checked NFS operations in one process, since under emulation a fork costs
 * as much as dozens of RPCs.
 */
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "exercise.h"

#define EXIT_USAGE 2
#define LARGEST_NUMBER (1UL << 30)

/* One XDR word either way gives every remainder on both sides of a threshold. */
#define NEIGHBOURS 4

struct operation {
	const char *name;
	void (*run)(size_t size);
	const char *help;
};

struct setting {
	const char *name;
	size_t *value;
	const char *help;
};

struct settings settings = { .patience = 30 };

static void drop(size_t unused)
{
	drop_connections();
}

static const struct operation operations[] = {
	{ "write", direct_write, "bytes, with direct I/O" },
	{ "read", direct_read, "likewise" },
	{ "short-read", short_read, "bytes that are left of the file" },
	{ "sparse-read", sparse_read, "bytes of a file with holes" },
	{ "write-file", buffered_write, "bytes, through the page cache" },
	{ "read-file", buffered_read, "likewise" },
	{ "symlink", make_symlink, "bytes of the target" },
	{ "readlink", read_symlink, "likewise" },
	{ "readdir", read_directory, "bytes of all names" },
	{ "setacl3", set_posix_acl, "users in an ACL, with NFSv3" },
	{ "getacl3", get_posix_acl, "likewise" },
	{ "setacl4", set_nfs4_acl, "users in an ACL, with NFSv4" },
	{ "getacl4", get_nfs4_acl, "likewise" },
	{ "setxattr", set_xattr, "bytes of the value" },
	{ "getxattr", get_xattr, "likewise" },
	{ "listxattr", list_xattrs, "bytes of all names" },
	{ "recall", recall, "delegations that are recalled at once" },
	{ "drop-recall", drop_then_recall, "likewise, after a reconnect" },
	{ "recall-drop", recall_then_drop, "likewise, and then it is lost" },
	{ "try-recall", recall_or_return,
	  "likewise, though a recall may fail" },
	{ "drop-try-recall", drop_then_try_recall,
	  "likewise, after a reconnect" },
	{ "recall-again", recall_until_answered,
	  "likewise, until one is answered" },
	{ "recall-umount", recall_then_unmount, "likewise, while unmounting" },
	{ "lock", wait_for_lock, "times that the client waits for a lock" },
	{ "copy", copy_on_server, "bytes that the server copies" },
	{ "drop", drop, "any number: drop the connection" },
};

static const struct setting setting_table[] = {
	{ "offset", &settings.offset, "of direct I/O in the file" },
	{ "misalign", &settings.misalign, "its buffer's offset in a page" },
	{ "drop_us", &settings.drop_us,
	  "drop the connection within this time of each start" },
	{ "patience", &settings.patience, "seconds to wait for the server" },
};

static void usage(FILE *to)
{
	size_t i;

	fputs("usage: nfs-exercise MOUNT EXPORT [SETTING=N | OPERATION:SIZE,...]...\n\n"
	      "MOUNT is this host's own EXPORT, mounted over RDMA. A SIZE is N, or\n"
	      "FROM-TO/STEP, or FROM-TO for those around each size in between at which\n"
	      "the client chooses other chunks; there must be one. With no words\n"
	      "it reads them from standard input, and answers each with \"ok\".\n\n"
	      "Operations, and what their size counts:\n",
	      to);
	for (i = 0; i < ARRAY_SIZE(operations); i++)
		fprintf(to, "  %-14s %s\n", operations[i].name,
			operations[i].help);
	fputs("\nSettings, for the operations after them:\n", to);
	for (i = 0; i < ARRAY_SIZE(setting_table); i++)
		fprintf(to, "  %-14s %s\n", setting_table[i].name,
			setting_table[i].help);
}

static void run(const struct operation *operation, size_t size)
{
	static unsigned short seed[3];
	pid_t dropper;

	set_step(operation->name, size);
	if (!settings.drop_us) {
		operation->run(size);
		return;
	}
	dropper = start_drop(nrand48(seed) % settings.drop_us);
	operation->run(size);
	finish_drop(dropper);
}

static unsigned int chunks_for(const struct operation *operation, size_t size)
{
	struct chunk_counts before;

	count_chunks(&before);
	run(operation, size);
	return chunks_used_since(&before);
}

/* Return: the first size after @low that does not use the chunks @at_low. */
static size_t find_threshold(const struct operation *operation, size_t low,
			     unsigned int at_low, size_t high)
{
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (chunks_for(operation, middle) == at_low)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/* Thresholds move with the version, the flavour, the device and the sysctls. */
static void run_around_thresholds(const struct operation *operation,
				  size_t from, size_t to)
{
	unsigned int at_low, at_end;
	size_t low = from, size;

	/* The first time may take further calls, such as to open a file. */
	run(operation, from);
	at_low = chunks_for(operation, from);
	at_end = chunks_for(operation, to);
	if (at_low == at_end)
		fail("the client chooses the same chunks as for %zu", from);

	while (low < to && at_low != at_end) {
		low = find_threshold(operation, low, at_low, to);
		size = low > from + NEIGHBOURS ? low - NEIGHBOURS : from;
		for (; size < low + NEIGHBOURS && size <= to; size++)
			run(operation, size);
		at_low = chunks_for(operation, low);
	}
}

static size_t take_number(const char **text, const char *word)
{
	unsigned long number;
	char *end;

	number = strtoul(*text, &end, 10);
	if (!isdigit((unsigned char)**text) || number > LARGEST_NUMBER)
		errx(EXIT_USAGE, "%s: expected a number up to %lu at '%s'",
		     word, LARGEST_NUMBER, *text);
	*text = end;
	return number;
}

static bool take(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static void run_sizes(const struct operation *operation, const char **text,
		      const char *word)
{
	size_t from = take_number(text, word), to = from, step = 1;

	if (take(text, "-")) {
		to = take_number(text, word);
		if (to <= from)
			errx(EXIT_USAGE, "%s: the range is empty", word);
		if (!take(text, "/")) {
			run_around_thresholds(operation, from, to);
			return;
		}
		step = take_number(text, word);
		if (!step)
			errx(EXIT_USAGE, "%s: the step is 0", word);
	}
	for (; from <= to; from += step)
		run(operation, from);
}

/* Return: what is left of @word, which is nothing unless it is wrong. */
static const char *obey(const char *word)
{
	const char *rest;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(setting_table); i++) {
		rest = word;
		if (take(&rest, setting_table[i].name) && take(&rest, "=")) {
			*setting_table[i].value = take_number(&rest, word);
			return rest;
		}
	}
	for (i = 0; i < ARRAY_SIZE(operations); i++) {
		rest = word;
		if (take(&rest, operations[i].name) && take(&rest, ":")) {
			do
				run_sizes(&operations[i], &rest, word);
			while (take(&rest, ","));
			return rest;
		}
	}
	return word;
}

static void obey_or_exit(const char *word)
{
	if (*obey(word))
		errx(EXIT_USAGE, "cannot understand '%s'; see --help", word);
}

int main(int argc, char **argv)
{
	struct chunk_counts unused;
	char word[256];
	int i;

	if (argc == 2 && !strcmp(argv[1], "--help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (argc < 3) {
		usage(stderr);
		return EXIT_USAGE;
	}
	settings.mount = realpath(argv[1], NULL);
	if (!settings.mount)
		err(EXIT_USAGE, "%s", argv[1]);
	settings.export = argv[2];
	count_chunks(&unused);

	for (i = 3; i < argc; i++)
		obey_or_exit(argv[i]);
	while (argc == 3 && scanf("%255s", word) == 1) {
		obey_or_exit(word);
		puts("ok");
		fflush(stdout);
	}
	return EXIT_SUCCESS;
}
