// SPDX-License-Identifier: GPL-2.0
#include "grammar.h"

#define FOR(verb) (1U << DO_##verb)
#define ANSWERS (FOR(REPLY) | FOR(SERVE))
#define CALLS (FOR(EXPECT_CALL) | FOR(AWAIT_CALL))

/* clang-format off */
#define WORDS(...)	.words = (const struct word[]){ __VA_ARGS__, {} }
#define ANY_WORD	NUMBER, 0, UINT32_MAX
#define YES_OR_NO	WORDS({ "no", false }, { "yes", true })

const char *const chunk_kind_names[] = { "read", "write", "reply", "long" };

static const struct syntax count = { NUMBER, 1, 1000000 };
static const struct syntax duration = { DURATION };
static const struct syntax command = { COMMAND };
static const struct syntax exit_status = { NUMBER, 0, 255 };
static const struct syntax new_label = { NEW_LABEL };
static const struct syntax label = { LABEL };
static const struct syntax label_or_all = { LABEL, WORDS({ "all", BY_WORD }) };

const struct verb_syntax verb_grammar[] = {
	[DO_SET]		= { "set" },
	[DO_START]		= { "start", &command, true },
	[DO_REPEAT]		= { "repeat", &count, true },
	[DO_END]		= { "end" },
	[DO_SLEEP]		= { "sleep", &duration, true },
	[DO_ACCEPT]		= { "accept" },
	[DO_REJECT]		= { "reject" },
	[DO_IGNORE]		= { "ignore" },
	[DO_DROP]		= { "drop" },
	[DO_EXPECT_CALL]	= { "expect call", &new_label },
	[DO_AWAIT_CALL]		= { "await call", &new_label },
	[DO_EXPECT_CALLS]	= { "expect calls", &count, true },
	[DO_EXPECT_SILENCE]	= { "expect silence", &duration, true },
	[DO_EXPECT_DISCONNECT]	= { "expect disconnect" },
	[DO_EXPECT_FENCED]	= { "expect fenced", &label, true },
	[DO_EXPECT_REPLY]	= { "expect reply" },
	[DO_EXPECT_EXIT]	= { "expect exit", &exit_status },
	[DO_REPLY]		= { "reply", &label_or_all },
	[DO_SERVE]		= { "serve", &count },
	[DO_CALLBACK]		= { "callback", &count },
};

const struct setting_syntax setting_grammar[] = {
	[TIMEOUT]	= { "timeout", FOR(SET), { DURATION } },
	[SEED]		= { "seed", FOR(SET), { ANY_WORD } },
	[PROBE]		= { "probe", FOR(SET), { YES_OR_NO } },
	[CREDITS]	= { "credits", FOR(SET) | ANSWERS | FOR(CALLBACK), { ANY_WORD } },

	[AFTER]		= { "after", FOR(ACCEPT) | FOR(REJECT) | ANSWERS, { DURATION } },
	[SEND_SIZE]	= { "send", FOR(ACCEPT), { THRESHOLD, 1024, 262144 } },
	[RECEIVE_SIZE]	= { "receive", FOR(ACCEPT), { THRESHOLD, 1024, 262144 } },
	[OFFER_INVALIDATION] = { "invalidate", FOR(ACCEPT), { YES_OR_NO } },
	[PRIVATE_DATA]	= { "private", FOR(ACCEPT), { HEX_BYTES, WORDS({ "none", 0 }) } },
	[READ_DEPTH]	= { "read-depth", FOR(ACCEPT), { NUMBER, 0, 255 } },

	[PROCEDURE]	= { "procedure", CALLS, { ANY_WORD } },
	[CHUNKS]	= { "chunks", CALLS, { CHUNK_LIST, WORDS({ "none", 0 }) } },
	[RETRANSMITS]	= { "retransmits", CALLS, { LABEL } },
	[PULL]		= { "pull", CALLS | FOR(EXPECT_CALLS), { YES_OR_NO } },
	[SEGMENT]	= { "segment", FOR(EXPECT_FENCED),
			    { WORDS({ "first", FIRST_HANDLE }, { "last", LAST_HANDLE },
				    { "any", ANY_HANDLE }) } },
	[WITHIN]	= { "within", FOR(EXPECT_FENCED), { DURATION } },

	[ORDER]		= { "order", ANSWERS,
			    { WORDS({ "arrival", IN_ORDER }, { "reverse", REVERSED },
				    { "random", SHUFFLED }) } },
	[GATHER]	= { "gather", FOR(SERVE), { NUMBER, 1, 1024 } },
	[INVALIDATE]	= { "invalidate", ANSWERS,
			    { WORDS({ "no", NO_HANDLE }, { "first", FIRST_HANDLE },
				    { "last", LAST_HANDLE }, { "any", ANY_HANDLE }) } },
	[REPLY_CHUNK]	= { "reply-chunk", ANSWERS,
			    { WORDS({ "copy", COPY_REPLY_CHUNK }, { "use", USE_REPLY_CHUNK },
				    { "omit", OMIT_REPLY_CHUNK }) } },
	[LENGTH]	= { "length", ANSWERS, { ANY_WORD, WORDS({ "none", BY_WORD }) } },
	[STATUS]	= { "status", ANSWERS,
			    { WORDS({ "prog-unavail", 1 }, { "proc-unavail", 3 },
				    { "garbage-args", 4 }, { "system-error", 5 }) } },
	[ERROR]		= { "error", ANSWERS,
			    { NUMBER, 1, UINT32_MAX, WORDS({ "vers", 1 }, { "chunk", 2 }) } },
	[SCRIBBLE]	= { "scribble", ANSWERS, { YES_OR_NO } },
	[SEND]		= { "send", FOR(REPLY), { YES_OR_NO } },
	[WAIT]		= { "wait", FOR(REPLY) | FOR(CALLBACK), { YES_OR_NO } },
	[MEND]		= { "mend", FOR(REPLY), { DURATION } },

	[PAD]		= { "pad", ANSWERS, { YES_OR_NO } },
	[XID]		= { "xid", FOR(REPLY), { ANY_WORD, WORDS({ "unknown", BY_WORD }) } },
	[VERSION]	= { "version", FOR(REPLY) | FOR(CALLBACK), { ANY_WORD } },
	[PROC]		= { "proc", FOR(REPLY) | FOR(CALLBACK), { ANY_WORD } },
	[CUT]		= { "cut", FOR(REPLY) | FOR(CALLBACK), { ANY_WORD } },
	[EXCESS]	= { "excess", FOR(REPLY), { ANY_WORD } },
	[WORD_INDEX]	= { "word", FOR(REPLY) | FOR(CALLBACK), { NUMBER, 0, 65535 } },
	[WORD_VALUE]	= { "to", FOR(REPLY) | FOR(CALLBACK), { ANY_WORD } },

	[PROGRAM]	= { "program", FOR(CALLBACK), { ANY_WORD } },
	[XID_OF]	= { "xid", FOR(CALLBACK), { LABEL } },
};
/* clang-format on */
