/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scripted server. It has one connection at a time, and one thread.
 *
 * A function that returns an int gives 0 or a negative errno. Unless it says
 * otherwise, the reason is then in the server's failure, where -EPROTO means
 * that the client broke a rule. Two are not recorded, since only the step knows
 * if they are failures: -ENOTCONN, a lost connection, and -ECHILD, the end of
 * the script's command.
 */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include <sys/queue.h>
#include <sys/types.h>

#include "protocol/private_data.h"
#include "protocol/rpc.h"
#include "script.h"
#include "transport/endpoint.h"

#define MAX_MESSAGE (16U << 20)
#define MAX_CALLBACKS 256

/* Where the DDP-eligible items of an RPC message are, without their padding */
struct items {
	u32 count;
	u32 offset[SRT_MAX_ITEMS];
	u32 length[SRT_MAX_ITEMS];
	bool incomplete; /* more may follow the last */
};

/* A whole RPC message, from malloc() */
struct message {
	struct kvec bytes;
	struct items items;
};

/* A byte of the client's memory that the server has had access to */
struct exposure {
	u32 handle;
	u64 offset;
	bool writable;
	u8 byte; /* what was written there */
};

struct call {
	TAILQ_ENTRY(call) link;
	unsigned int references;
	u64 connection; /* its number */
	struct srt_header header;
	struct srt_lists lists;
	struct message request; /* only the inline part, until pulled */
	struct srt_rpc_call rpc;
	u32 args_offset;
	struct message result; /* empty until executed */
	struct exposure exposures[SRT_MAX_SEGMENTS];
	u32 nr_exposures;
	bool open; /* in the connection's list of those taken */
	bool pulled, pushed, credited;
};

TAILQ_HEAD(call_list, call);

struct callback {
	u32 xid;
	bool relayed;
};

struct connection {
	struct endpoint endpoint;
	u32 call_threshold, reply_threshold;
	bool may_invalidate, may_read;
	struct memory staging; /* for all that is sent, written or read */
	size_t staged;

	struct call_list arrived;  /* that no step has taken yet */
	struct call_list taken;	   /* and not yet answered */
	struct call *last_exposed; /* the last answered, if it had chunks */
	u32 nr_taken;
	u64 calls, replies;
	u64 calls_allowed; /* by the most generous Reply so far */

	struct callback callbacks[MAX_CALLBACKS]; /* not yet answered */
	u32 nr_callbacks;
	u64 callback_replies; /* that no step has taken yet */
};

struct server {
	const struct script *script;
	const struct step *step;
	const struct step *last_accept;
	bool verbose;
	u64 timeout_ns;
	u64 random;
	u32 credits;
	u32 most_credits;
	bool probe;
	u32 callback_xid;

	struct rdma_cm_id *listener;
	bool wants_request;
	u32 nr_cut_off;
	u32 cut_off[MAX_CALLBACKS]; /* xids of callbacks on lost connections */
	struct connection connection;
	u64 connections;
	struct call *named[MAX_LABELS];
	int upstream;	      /* a socket, or -1 */
	struct call *relayed; /* whose result is awaited from there */

	int child_events;
	pid_t child; /* or 0 */
	bool child_ended;
	u32 child_status; /* as a shell gives it */

	struct srt_failure failure; /* with -EPROTO, what came */
	char expected[SRT_REASON_SIZE];
};

/* server.c */
typedef bool condition_fn(const struct server *server);

__printf(2, 3) void narrate(const struct server *server, const char *format,
			    ...);
__printf(2, 3) void expecting(struct server *server, const char *format, ...);
u64 draw(struct server *server, enum setting setting, u64 otherwise);
u64 step_deadline(const struct server *server);
int server_wait(struct server *server, condition_fn *done, u64 deadline_ns);
int server_await(struct server *server, condition_fn *done);
int server_sleep(struct server *server, u64 ns);

/* A macro, so that static analysers see the status. */
#define give_up(server, status, ...) \
	(srt_fail(&(server)->failure, status, __VA_ARGS__), status)

/* Record what came in place of what the step is expecting. */
#define came(server, ...) give_up(server, -EPROTO, __VA_ARGS__)

/* Record what the client should have done, and what it did. */
#define mismatch(server, wanted, ...) \
	(expecting(server, "%s", wanted), came(server, __VA_ARGS__))

/* Record why the script cannot go on, though the client did no wrong. */
#define cannot(server, ...) give_up(server, -EINVAL, __VA_ARGS__)

static inline bool is_given(const struct server *server, enum setting setting)
{
	return server->step->values[setting].given;
}

static inline bool is_connected(const struct server *server)
{
	return endpoint_is_up(&server->connection.endpoint);
}

/* The script has named a call before it refers to it. */
static inline struct call *named_call(const struct server *server,
				      enum setting setting)
{
	return server->named[server->step->values[setting].least];
}

/* Zero if the message is too short */
static inline u32 message_word(const struct kvec *message, u32 index)
{
	struct srt_cursor cursor = srt_cursor_of_piece(message);

	srt_cursor_skip(&cursor, index * SRT_WORD);
	return srt_cursor_get(&cursor);
}

/* child.c */
int child_start(struct server *server);
void child_reap(struct server *server);
void child_stop(struct server *server);

/* connection.c */
int connection_await_request(struct server *server);
int connection_accept(struct server *server);
void connection_close(struct server *server);
int connection_stage(struct server *server, size_t size, u8 **room);
int connection_post(struct server *server, enum ibv_wr_opcode opcode,
		    const u8 *staged, const struct srt_segment *remote);
int connection_settle(struct server *server);
int connection_deliver(struct server *server);

/* call.c */
struct kinds_text {
	char text[24];
};

int calls_receive(struct server *server);
int call_pull(struct server *server, struct call *call);
unsigned int call_chunk_kinds(const struct call *call);
struct kinds_text chunk_kinds_text(unsigned int kinds);
void call_hold(struct call **holder, struct call *call);
void call_put(struct call *call);

/* reply.c */
int call_answer(struct server *server, struct call *call);
void message_spoil(struct server *server, struct kvec *message);

/* fence.c */
void call_expose(struct call *call, const struct srt_segment *segment,
		 const u8 *written);
const struct exposure *call_pick_exposure(struct server *server,
					  const struct call *call,
					  enum which_handle which);
void call_forget_handle(struct call *call, u32 handle);
int call_probe_fence(struct server *server, const struct call *call,
		     enum which_handle which, u64 patience_ns);

/* program.c */
int program_check_args(struct server *server, struct call *call);
int program_execute(struct server *server, struct call *call);

/* nfs_binding.c */
bool is_nfs(const struct call *call);
void nfs_find_args(struct call *call);
void nfs_find_results(struct call *call);

/* upstream.c */
int upstream_open(struct server *server, const struct address *address);
int upstream_send(struct server *server, const struct kvec *message);
int upstream_call(struct server *server, struct call *call);
void upstream_receive(struct server *server);

/* callback.c */
int callback_send_null(struct server *server, u32 xid);
void callback_relay(struct server *server, const struct kvec *message);
void callback_cut_off(struct server *server);
int callback_take_reply(struct server *server, const struct call *reply);

/* serving.c */
bool call_or_loss(const struct server *server);
bool client_has_left(const struct server *server, int ret);
int serve_batch(struct server *server, u64 most, u64 *served);
int step_expect_call(struct server *server);
int step_expect_calls(struct server *server);
int step_reply(struct server *server);
int step_serve(struct server *server);

/* steps.c */
int run_script(struct server *server);

#endif /* SERVE_SERVER_H */
