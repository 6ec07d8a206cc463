/* SPDX-License-Identifier: GPL-2.0 */
/* A script of the scripted server, as rpcrdma-peer-serve(1) describes it. */
#ifndef SERVE_SCRIPT_H
#define SERVE_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_LABELS 64
#define MAX_NESTING 8
#define MAX_SCRIPT_BYTES 196

enum verb {
	DO_SET,
	DO_START,
	DO_REPEAT,
	DO_END,
	DO_SLEEP,
	DO_ACCEPT,
	DO_REJECT,
	DO_IGNORE,
	DO_DROP,
	DO_EXPECT_CALL,
	DO_AWAIT_CALL,
	DO_EXPECT_CALLS,
	DO_EXPECT_SILENCE,
	DO_EXPECT_DISCONNECT,
	DO_EXPECT_FENCED,
	DO_EXPECT_REPLY,
	DO_EXPECT_EXIT,
	DO_REPLY,
	DO_SERVE,
	DO_CALLBACK,
	NR_VERBS
};

enum setting {
	OPERAND, /* the one word of a line that has no key */
	TIMEOUT,
	SEED,
	PROBE,
	CREDITS,
	AFTER,
	SEND_SIZE,
	RECEIVE_SIZE,
	OFFER_INVALIDATION,
	PRIVATE_DATA,
	READ_DEPTH,
	PROCEDURE,
	CHUNKS,
	RETRANSMITS,
	PULL,
	SEGMENT,
	WITHIN,
	ORDER,
	GATHER,
	INVALIDATE,
	REPLY_CHUNK,
	LENGTH,
	STATUS,
	ERROR,
	SCRIBBLE,
	SEND,
	WAIT,
	MEND,
	PAD,
	XID,
	VERSION,
	PROC,
	CUT,
	EXCESS,
	WORD_INDEX,
	WORD_VALUE,
	PROGRAM,
	XID_OF,
	NR_SETTINGS
};

/* What a word stands for where a number or a call's name may stand too */
#define BY_WORD (UINT64_C(1) << 32)

enum chunk_kinds {
	HAS_READ = 1 << 0,
	HAS_WRITE = 1 << 1,
	HAS_REPLY = 1 << 2,
	HAS_LONG = 1 << 3, /* a Position-Zero Read chunk */
	NR_CHUNK_KINDS = 4
};

enum order {
	IN_ORDER,
	REVERSED,
	SHUFFLED
};
enum which_handle {
	NO_HANDLE,
	FIRST_HANDLE,
	LAST_HANDLE,
	ANY_HANDLE
};
enum reply_chunk_use {
	COPY_REPLY_CHUNK,
	USE_REPLY_CHUNK,
	OMIT_REPLY_CHUNK
};

/* A number, a range to draw from, a word's meaning, or the index of a name */
struct value {
	uint64_t least, most;
	bool given;
};

struct step {
	enum verb verb;
	unsigned int line;
	char *text;
	const char *command; /* of "start"; within @text */
	size_t partner;	     /* the index of a loop's other end */
	struct value values[NR_SETTINGS];
	uint8_t bytes[MAX_SCRIPT_BYTES]; /* values[PRIVATE_DATA] counts them */
};

struct script {
	const char *path;
	struct step *steps;
	size_t nr_steps;
	char *labels[MAX_LABELS]; /* the names given to calls */
};

extern const char *const chunk_kind_names[NR_CHUNK_KINDS];

/* Prints what is wrong with the file. Either way, call script_free(). */
bool script_read(struct script *script, const char *path);
void script_free(struct script *script);

#endif /* SERVE_SCRIPT_H */
