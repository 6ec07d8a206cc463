/* SPDX-License-Identifier: GPL-2.0 */
/* The cases, and what they learn about a server */
#ifndef CHECK_CASE_H
#define CHECK_CASE_H

#include "check/exchange.h"

enum level {
	MUST,
	SHOULD,
	OPTIONAL,
};

enum limit {
	MOST_READ_SEGMENTS,
	MOST_WRITE_SEGMENTS,
	MOST_REPLY_SEGMENTS,
	MOST_READ_CHUNKS,
	MOST_WRITE_CHUNKS,
	LIMITS
};

enum answer {
	NOT_TESTED,
	NO,
	YES,
};

struct facts {
	bool greeted;
	struct srt_private_data theirs;
	u32 credits;
	struct {
		u32 accepted; /* 0 if it was not tested */
		bool exact;   /* one more was refused */
	} limits[LIMITS];
	enum answer invalidates;
	enum answer calls_back;
};

/* What the cases of a run share, and the outcome of the one in hand */
struct trial {
	struct client *client;
	struct workspace *workspace;
	struct facts facts;
	struct srt_failure setup; /* a rule that was broken before any case */

	const struct check_case *what;
	u32 tried;
	bool within_limits; /* the server has served the case's control */
	char shape[SRT_SHAPE_TEXT_SIZE]; /* the last that was tried */
	struct srt_failure left_out;	 /* why the first was, if any was */
	struct srt_failure failure;
};

struct check_case {
	const char *name;
	const char *section; /* the RFC's number comes first */
	enum level level;
	void (*run)(struct trial *trial);

	/*
	 * Shapes, with spaces between them. One that has a # is tried with each
	 * of the sizes: a number; "max", the largest that the server takes;
	 * "edge", with which a Short message would fill the inline threshold;
	 * either of those with an offset; or "any", which stands for many.
	 */
	const char *shapes;
	const char *sizes;

	/*
	 * A shape as complex as an optional case's own, which is tried first. A
	 * server that serves it has no limit that could excuse a failure.
	 */
	const char *control;

	const struct offer *offer; /* or NULL for the usual one */
	enum nfs_version since;
	u16 rounds; /* enough for a server to reuse what it keeps for a call */
	bool unsafe;
	enum subject subject;
	enum limit limit;
	enum srt_fault fault;
	u32 fault_offset;
};

/* table.c */
extern const struct offer usual_offer;
extern const struct check_case check_cases[];
extern const size_t check_case_count;

/* shapes.c */
bool next_word(const char **list, char *word, size_t size);
void trial_set_shape(struct trial *trial, const char *template, u32 number);
int trial_settle(struct trial *trial);
int trial_exchange(struct trial *trial, bool variant);
void run_shapes(struct trial *trial);

/* connection.c */
bool trial_has_windows(struct trial *trial);
void run_setup(struct trial *trial);
void run_cleanup(struct trial *trial);
void run_private_data(struct trial *trial);
void run_invalidation(struct trial *trial);
void run_consent(struct trial *trial);

/* metadata.c */
void run_listing(struct trial *trial);
void run_acl(struct trial *trial);

/* load.c */
void run_burst(struct trial *trial);
void run_parallel(struct trial *trial);
void run_saturation(struct trial *trial);

/* malformed.c */
void run_malformed(struct trial *trial);
void run_other_version(struct trial *trial);
void run_malformed_often(struct trial *trial);

/* Each in a file of its name */
void run_limit(struct trial *trial);
void run_recall(struct trial *trial);

#endif /* CHECK_CASE_H */
