// SPDX-License-Identifier: GPL-2.0
/* Every case, in the order in which they run. */

#include "case.h"

/* Like Linux's client, but for remote invalidation */
const struct offer usual_offer = { 16, 4096 };

static const struct offer deep = { MOST_SLOTS, 4096 };
static const struct offer greedy = { 1024, SRT_MIN_THRESHOLD };
static const struct offer smallest = { 4, SRT_MIN_THRESHOLD };
static const struct offer largest = { 1, SRT_MAX_THRESHOLD };
static const struct offer invalidating = { 4, 4096, SRT_R_FLAG,
					   .windows = true };
static const struct offer declining = { 4, 4096, 0xff & ~SRT_R_FLAG,
					.windows = true };
static const struct offer silent = { 4, SRT_MIN_THRESHOLD, 0, GREETING_NONE,
				     true };
static const struct offer foreign = { 4, SRT_MIN_THRESHOLD, 0, GREETING_FOREIGN,
				      true };
static const struct offer future = { 4, SRT_MIN_THRESHOLD, 0, GREETING_FUTURE,
				     true };

#define SMALL "0 1 2 3 4 101 702 2503 3500"
#define ODD "1 2 3 4 1023 4095 4096 4097 8194 65539"
#define CUT "16 4099 40002"
#define PATHS "1 2 3 4 255 1021 4095"
#define EDGE "edge-4 edge-3 edge edge+1 edge+4 edge+52 edge+56"
#define NEAR "edge edge+1 edge+24"
#define BOTH_WAYS "arg:# arg:#,pz result:# result:#,reply"
#define UNGREETED "arg:# result:# result:#,reply result:3000,reply write:3000"
#define HANDLES                                                             \
	"write:4k result:100 read:4k read:4k/2 result:5k,reply write:4k/2 " \
	"arg:5k,pz null write:4k,pz result:5k,reply/2"

#define V4 .since = NFS_V4_0
#define LINKS .subject = SUBJECT_LINK
#define FAULT(what) .unsafe = true, .fault = SRT_FAULT_##what
#define MALFORMED(shape, what) run_malformed, shape, FAULT(what)

const struct check_case check_cases[] = {
	{ "setup", "8166 3.3.3", MUST, run_setup },
	{ "private-data", "8797 4", OPTIONAL, run_private_data },
	{ "null", "8166 3.5.1", MUST, run_shapes, "null" },
	{ "inline-write", "8166 3.5.1", MUST, run_shapes, "arg:#", SMALL },
	{ "inline-read", "8166 4.3.2.3", MUST, run_shapes, "result:#", SMALL },

	/* WRITE, with its data in a Read chunk */
	{ "read-chunk", "8166 3.4.5", MUST, run_shapes, "read:#", ODD },
	{ "read-chunk-padded", "8166 3.4.5.2", MUST, run_shapes,
	  "read:#:pad read:4097/4097+3:pad", "1 4094 4099" },
	{ "read-chunk-segments", "8267 6.4.2", MUST, run_shapes,
	  "read:#/2 read:#/3:uneven read:#/16:uneven read:8200/1+4094+2+4096+7",
	  CUT },
	{ "read-chunk-largest", "8166 3.4.4", MUST, run_shapes, "read:#",
	  "max-1 max" },

	/* READ, with its data in a Write chunk */
	{ "write-chunk", "8166 3.4.6", MUST, run_shapes, "write:#", ODD },
	{ "write-chunk-roomy", "8166 3.4.6.2", MUST, run_shapes,
	  "write:#:room=16k write:#/4:room=16k", "1 4096 4098 12287" },
	{ "write-chunk-segments", "8267 6.4.2", MUST, run_shapes,
	  "write:#/2 write:#/3:uneven write:#/16:uneven write:8200/1+4094+2+4096+7",
	  CUT },
	{ "write-chunk-largest", "8166 3.4.4", MUST, run_shapes, "write:#",
	  "max-1 max" },
	{ "write-chunk-file-end", "8166 3.4.6", MUST, run_shapes,
	  "write:#:room=16k write:#/4:room=16k", "0 1 4096 5002",
	  .subject = SUBJECT_FILE_END },
	{ "write-chunk-unused", "8166 4.3.2.2", MUST, run_shapes,
	  "write:4k write:4k/3", .subject = SUBJECT_DIRECTORY },

	/* Long messages */
	{ "long-call", "8166 3.5.3", MUST, run_shapes, "pz arg:#,pz",
	  "1 2 3 4 4097 8194 65539" },
	{ "long-call-segments", "8267 6.4.2", MUST, run_shapes,
	  "arg:#,pz/2 arg:#,pz/16:uneven arg:4921,pz/2+9+4090+903", CUT },
	{ "long-call-largest", "8166 3.5.3", MUST, run_shapes, "arg:#,pz",
	  "max-1024" },
	{ "long-reply", "8166 3.5.3", MUST, run_shapes,
	  "result:#,reply result:#,reply:room=68k", "4096 4097 8194 65539" },
	{ "long-reply-segments", "8267 6.4.2", MUST, run_shapes,
	  "result:#,reply/2 result:#,reply/16:uneven result:#,reply/4:room=64k result:5001,reply/2+9+30+4090+2000",
	  "4099 40002" },
	{ "long-reply-largest", "8166 3.5.3", MUST, run_shapes,
	  "result:#,reply", "max-1024" },
	{ "long-reply-unneeded", "8166 4.3.3", MUST, run_shapes,
	  "result:#,reply:room=8k result:#,reply/3:room=8k", "0 101" },
	{ "long-reply-empty-segment", "8166 3.4.4", MUST, run_shapes,
	  "result:5001,reply/3000+0+3000" },

	/* Chunks of several kinds in one call */
	{ "long-call-long-reply", "8166 3.5.3", MUST, run_shapes,
	  "result:#,pz,reply result:#,pz/3,reply/3", "4099 9002" },
	{ "long-call-write-chunk", "8166 3.5.3", MUST, run_shapes,
	  "write:#,pz write:#/3,pz/3", "101 9002" },
	{ "long-call-read-chunk", "8267 6.4.2", MUST, run_shapes,
	  "read:#,pz read:#/16:uneven,pz/16:uneven", "4096 101 9002" },
	{ "read-chunk-long-reply", "8166 4.3.3", MUST, run_shapes,
	  "read:#,reply:room=8k", "4096 9001" },
	{ "write-chunk-long-reply", "8166 4.3.3", MUST, run_shapes,
	  "write:#,reply:room=32k write:#,result:5001,reply/2:room=32k",
	  "4096 101" },

	/* Symbolic links, listings and attributes */
	{ "symlink", "8267 4", MUST, run_shapes, "arg:# arg:#,pz", PATHS,
	  LINKS },
	{ "symlink-read-chunk", "8267 4", MUST, run_shapes,
	  "read:# read:255/3:uneven read:253:pad", PATHS, LINKS },
	{ "readlink", "8267 4", MUST, run_shapes, "result:# result:4095,reply",
	  PATHS, LINKS },
	{ "readlink-write-chunk", "8267 4", MUST, run_shapes,
	  "write:#:room=4k write:255/3:uneven", PATHS, LINKS },
	{ "readdir", "8166 3.5.3", MUST, run_listing, "null reply pz,reply" },
	{ "readdir-segments", "8267 6.4.2", MUST, run_listing,
	  "reply/2 reply/16:uneven" },
	{ "acl", "8267 6.2", MUST, run_acl, "pz reply pz/2 reply/2", V4 },
	{ "acl-segments", "8267 6.4.2", MUST, run_acl,
	  "pz reply pz/16:uneven reply/16:uneven", V4 },

	/*
	 * Several DDP-eligible items in a COMPOUND. One that starts in the middle
	 * of a page, behind another, has a case of its own; 4080 bytes and the
	 * next READ's four words fill a page.
	 */
	{ "compound-inline", "8267 6.4.1", MUST, run_shapes,
	  "arg:1,arg:#,result:#", "2 203", V4 },
	{ "compound-read-chunk", "8267 6.4.1", MUST, run_shapes,
	  "arg:5,read:#,result:7", "101 4096 9002", V4 },
	{ "compound-write-chunk", "8267 6.4.1", MUST, run_shapes,
	  "arg:5,write:# write:4080,result:101", "101 9002", V4 },
	{ "compound-both-ways", "8267 6.4.2", MUST, run_shapes,
	  "read:#,write:# read:#/16:uneven,write:#/16:uneven", "4096 9001",
	  V4 },
	{ "compound-long", "8166 3.5.3", MUST, run_shapes,
	  "arg:3001,arg:#,result:4080,result:#,pz/2,reply/2", "3001 9000", V4 },
	{ "compound-second-write", "8267 6.4.1", MUST, run_shapes,
	  "read:#,arg:5 arg:5001,arg:#,pz", "101 9002", V4 },
	{ "compound-second-read", "8267 6.4.1", MUST, run_shapes,
	  "write:#,result:101 result:3,result:#", "101 9002", V4 },
	{ "write-list", "8267 6.4.1", OPTIONAL, run_shapes,
	  "write:4080,write:# write:8176/3,write:#/2:room=16k", "101 4096 9002",
	  V4 },
	{ "write-list-odd", "8267 6.4.1", OPTIONAL, run_shapes,
	  "write:#,write:102 write:3,write:#/3,write:#/2,result:5", "101 9002",
	  V4 },
	{ "write-list-readlink", "8267 6.4.3", OPTIONAL, run_shapes,
	  "write:4080,write:201:room=4k,write:5002", V4,
	  .subject = SUBJECT_MIXED },
	{ "write-list-unused", "8166 4.3.2.2", OPTIONAL, run_shapes,
	  "write:101,unused:4k write:101,unused:4k/2,unused:8", V4,
	  .control = "write:4080,write:4080/2,write:8" },
	{ "write-list-failure", "8267 6.4.1", OPTIONAL, run_shapes,
	  "write:101,write:4k/2", V4, .subject = SUBJECT_DIRECTORY },
	{ "write-list-empty-result", "8267 6.4.1", OPTIONAL, run_shapes,
	  "write:0:room=100,write:100", V4 },

	/* Inline thresholds, and their negotiation */
	{ "call-threshold", "8166 3.3.2", MUST, run_shapes, "arg:# arg:#,pz",
	  EDGE },
	{ "reply-threshold", "8166 3.3.2", MUST, run_shapes,
	  "result:# result:#,reply", EDGE },
	{ "threshold-smallest", "8797 4.2", MUST, run_shapes, BOTH_WAYS, NEAR,
	  .offer = &smallest },
	{ "threshold-largest", "8797 4.2", MUST, run_shapes, BOTH_WAYS, NEAR,
	  .offer = &largest },
	{ "private-data-absent", "8797 5.1", MUST, run_shapes, UNGREETED,
	  "edge edge+1", .offer = &silent },
	{ "private-data-foreign", "8797 5.2", MUST, run_shapes, UNGREETED,
	  "edge edge+1", .offer = &foreign },
	{ "private-data-version", "8797 5.1", MUST, run_shapes, UNGREETED,
	  "edge edge+1", .offer = &future },

	/* Remote invalidation */
	{ "invalidation-declined", "8797 4.1", MUST, run_shapes,
	  "write:4k read:4k", .offer = &declining },
	{ "invalidation-handles", "8797 4.1", MUST, run_invalidation, HANDLES,
	  .rounds = 6, .offer = &invalidating },
	{ "invalidation-consent", "8797 4.1", MUST, run_consent,
	  "read:4k write:4k", .offer = &invalidating },

	/* Credits, and many calls on one connection */
	{ "credits", "8166 3.3.1", MUST, run_burst, .offer = &greedy },
	{ "parallel", "8166 3.3.1", MUST, run_parallel,
	  "write:9001 read:9002 result:5003,reply write:5001,pz result:701",
	  .offer = &deep },
	{ "parallel-segments", "8166 3.3.1", MUST, run_parallel,
	  "write:12k/16:uneven result:9001,reply/16:uneven write:9002/16",
	  .offer = &deep },
	{ "mix", "8267 6.4.2", MUST, run_shapes,
	  "read:#/16:uneven write:#/16:uneven arg:#,pz/16:uneven result:#,reply/16:uneven arg:# result:#",
	  "any" },
	{ "many-segments", "8267 6.4.2", MUST, run_shapes,
	  "read:256/16 write:256/16", .rounds = 96 },
	{ "callback", "8267 6.5.2", MUST, run_recall, .since = NFS_V4_1 },

	/* More than a server must take */
	{ "most-read-segments", "8267 6.4.2", OPTIONAL, run_limit, "read:8k/#",
	  .offer = &largest, .limit = MOST_READ_SEGMENTS },
	{ "most-write-segments", "8267 6.4.2", OPTIONAL, run_limit,
	  "write:8k/#", .offer = &largest, .limit = MOST_WRITE_SEGMENTS },
	{ "most-reply-segments", "8267 6.4.2", OPTIONAL, run_limit,
	  "result:8k,reply/#", .offer = &largest,
	  .limit = MOST_REPLY_SEGMENTS },
	{ "most-write-chunks", "8267 6.4.2", OPTIONAL, run_limit,
	  "write:101,unused:8", V4, .offer = &largest,
	  .limit = MOST_WRITE_CHUNKS },
	{ "parallel-many-segments", "8267 6.4.2", OPTIONAL, run_saturation,
	  "write:512/64", .control = "write:512/64", .rounds = 128,
	  .offer = &deep },
	{ "parallel-long-replies", "8267 6.4.2", OPTIONAL, run_saturation,
	  "result:5000,reply/64", .control = "result:5000,reply/64",
	  .offer = &deep },

	/* Legal, but see shape_harm() */
	{ "write-chunk-empty", "8166 4.3.2.3", MUST, run_shapes, "write:101/0",
	  .unsafe = true },
	{ "write-list-empty", "8267 6.4.3", OPTIONAL, run_shapes,
	  "write:4080,write:201/0,write:5002", V4, .unsafe = true,
	  .subject = SUBJECT_MIXED },
	{ "long-call-read-segments", "8267 6.4.2", MUST, run_shapes,
	  "read:#/16:uneven,pz", "4096 9001", .unsafe = true },
	{ "long-call-empty-segments", "8267 6.4.2", MUST, run_shapes,
	  "read:4096/2048+2048+0,pz read:100/100+0+0+0,arg:2001,pz/3",
	  .unsafe = true },
	{ "read-list", "8267 6.4.1", OPTIONAL, run_shapes,
	  "read:100,read:# arg:5,read:100/3,arg:301,read:8,read:#/2 read:8,read:3000,arg:2001",
	  "100 9000", V4, .unsafe = true },
	{ "read-list-odd", "8166 3.4.5.2", OPTIONAL, run_shapes,
	  "read:101:pad,read:#:pad read:101,arg:64,read:#", "4097 102", V4,
	  .unsafe = true },
	{ "most-read-chunks", "8267 6.4.2", OPTIONAL, run_limit,
	  "read:100,read:8", V4, .unsafe = true, .offer = &largest,
	  .limit = MOST_READ_CHUNKS },

	/* Not legal */
	{ "bad-version", "8166 4.5.1", MUST, run_other_version, "null",
	  FAULT(BAD_VERSION), .fault_offset = 8166 },
	{ "bad-procedure", "8166 4.5.2", MUST, MALFORMED("null", BAD_PROC) },
	{ "bad-msgp", "8166 4.6.1", SHOULD, MALFORMED("null", MSGP) },
	{ "bad-done", "8166 4.6.2", MUST, MALFORMED("null", DONE) },
	{ "bad-error", "8166 4.2.4", MUST, MALFORMED("null", ERROR) },
	{ "bad-short-header", "8166 4.5", MUST,
	  MALFORMED("null", SHORT_HEADER) },
	{ "bad-cut-header", "8166 4.5.2", MUST,
	  MALFORMED("write:4k/2", CUT_HEADER), .fault_offset = 8 },
	{ "bad-empty-nomsg", "8166 4.5.2", MUST,
	  MALFORMED("null", EMPTY_NOMSG) },
	{ "bad-position", "8166 3.4.5", MUST,
	  MALFORMED("read:4k", BAD_POSITION) },
	{ "bad-small-write-chunk", "8166 4.5.3", MUST,
	  MALFORMED("write:9000", SMALL_WRITE) },
	{ "bad-small-reply-chunk", "8166 4.5.3", MUST,
	  MALFORMED("result:9000,reply", SMALL_REPLY) },
	{ "bad-no-reply-chunk", "8797 4.2", MUST,
	  MALFORMED("result:1500,reply", NO_REPLY_CHUNK), .offer = &smallest },
	{ "bad-often", "8166 4.5.2", MUST, run_malformed_often, "null",
	  FAULT(BAD_PROC), .rounds = 256 },
	{ "bad-after-invalidation", "8797 4.1", MUST, run_malformed_often,
	  "write:4k", FAULT(BAD_PROC), .rounds = 8, .offer = &invalidating },
	{ "bad-cut-long-call", "8166 4.5.2", MUST, run_malformed_often,
	  "arg:9000,pz", FAULT(LONG_READ), .fault_offset = 4096, .rounds = 64 },

	/* Legal, and last because they do the most harm */
	{ "write-chunk-empty-segment", "8166 3.4.4", MUST, run_shapes,
	  "write:100/50+50+0 write:100/50+0+50", .unsafe = true },
	{ "read-chunk-empty-segment", "8166 3.4.4", MUST, run_shapes,
	  "read:100/50+0+50", .unsafe = true },

	{ "cleanup", "8166 3.3.3", MUST, run_cleanup },
};

const size_t check_case_count = ARRAY_SIZE(check_cases);
