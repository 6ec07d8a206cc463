// SPDX-License-Identifier: GPL-2.0
/* The steps that take Calls and answer them. */

#include "server.h"

/* A client that sends nothing more for this long is waiting for Replies. */
#define GATHER_PAUSE_NS (20 * NS_PER_MS)

bool call_or_loss(const struct server *server)
{
	return !TAILQ_EMPTY(&server->connection.arrived) ||
	       !is_connected(server) || server->child_ended;
}

/* Move the next Call to those that are open. */
static int take_call(struct server *server, struct call **taken)
{
	struct connection *connection = &server->connection;
	int ret = server_await(server, call_or_loss);
	struct call *call = TAILQ_FIRST(&connection->arrived);

	if (ret)
		return ret;
	if (!call)
		return is_connected(server) ? -ECHILD : -ENOTCONN;
	TAILQ_REMOVE(&connection->arrived, call, link);
	TAILQ_INSERT_TAIL(&connection->taken, call, link);
	connection->nr_taken++;
	call->open = true;
	*taken = call;
	return 0;
}

/* A client that has discarded a wrong Reply still waits for the right one. */
static int mend(struct server *server, struct call *call)
{
	static const struct step plain = {};
	const struct step *step = server->step;
	int ret = server_wait(server, call_or_loss,
			      clock_ns() + draw(server, MEND, 0));

	if (ret != -ETIMEDOUT)
		return ret;
	server->step = &plain;
	ret = call_answer(server, call);
	server->step = step;
	return ret;
}

static int answer(struct server *server, struct call *call)
{
	int ret = call_answer(server, call);

	if (!ret && is_given(server, MEND))
		ret = mend(server, call);
	if (call->open) {
		TAILQ_REMOVE(&server->connection.taken, call, link);
		server->connection.nr_taken--;
		call->open = false;
		call_put(call);
	}
	return ret;
}

static int answer_all(struct server *server)
{
	struct connection *connection = &server->connection;
	const enum order order = draw(server, ORDER, IN_ORDER);
	int ret = 0;

	while (connection->nr_taken && !ret) {
		struct call *call = TAILQ_FIRST(&connection->taken);
		u32 skip = order == REVERSED ? connection->nr_taken - 1 : 0;

		if (order == SHUFFLED)
			skip = srt_random_below(&server->random,
						connection->nr_taken);
		while (skip--)
			call = TAILQ_NEXT(call, link);
		ret = answer(server, call);
	}
	return ret;
}

/* Set *@matches to whether a Call is the one that the step describes. */
static int compare(struct server *server, struct call *call, bool *matches)
{
	const struct value *procedure = &server->step->values[PROCEDURE];
	const unsigned int kinds = call_chunk_kinds(call);
	int ret = 0;

	if (procedure->given || draw(server, PULL, true))
		ret = call_pull(server, call);
	*matches = kinds == draw(server, CHUNKS, kinds) &&
		   (!procedure->given ||
		    (call->rpc.rc_procedure >= procedure->least &&
		     call->rpc.rc_procedure <= procedure->most)) &&
		   (!is_given(server, RETRANSMITS) ||
		    named_call(server, RETRANSMITS)->header.hd_xid ==
			    call->header.hd_xid);
	return ret;
}

static void expect_the_call(struct server *server)
{
	const struct value *procedure = &server->step->values[PROCEDURE];
	char text[96] = "";
	int at = 0;

	if (is_given(server, RETRANSMITS))
		at += sprintf(text, ", xid 0x%08x",
			      named_call(server, RETRANSMITS)->header.hd_xid);
	if (procedure->given)
		at += sprintf(text + at, ", procedure %u",
			      (u32)procedure->least);
	if (procedure->most != procedure->least)
		at += sprintf(text + at, " to %u", (u32)procedure->most);
	if (is_given(server, CHUNKS))
		sprintf(text + at, ", chunks=%s",
			chunk_kinds_text(draw(server, CHUNKS, 0)).text);
	expecting(server, "a Call%s", text);
}

/* Also for "await call", which answers the Calls that come before. */
int step_expect_call(struct server *server)
{
	const u64 deadline_ns = step_deadline(server);
	struct call *call;
	bool matches;
	int ret;

	for (;;) {
		expect_the_call(server);
		ret = take_call(server, &call) ?:
						 compare(server, call, &matches);
		if (ret || matches)
			break;
		if (server->step->verb == DO_EXPECT_CALL ||
		    clock_ns() > deadline_ns) {
			if (call_pull(server, call))
				return server->failure.fa_status ?: -ENOTCONN;
			expect_the_call(server);
			return came(
				server,
				"a Call, xid 0x%08x, procedure %u, chunks=%s",
				call->header.hd_xid, call->rpc.rc_procedure,
				chunk_kinds_text(call_chunk_kinds(call)).text);
		}
		ret = answer(server, call);
		if (ret)
			break;
	}
	if (!ret && is_given(server, OPERAND))
		call_hold(&server->named[draw(server, OPERAND, 0)], call);
	return ret;
}

int step_expect_calls(struct server *server)
{
	const u64 count = draw(server, OPERAND, 0);
	struct call *call;
	int ret = 0;

	for (u64 i = 1; i <= count && !ret; i++) {
		expecting(server, "Call %llu of %llu", i, count);
		ret = take_call(server, &call);
		if (!ret && draw(server, PULL, true))
			ret = call_pull(server, call);
	}
	return ret;
}

int step_reply(struct server *server)
{
	struct call *call = TAILQ_FIRST(&server->connection.taken);
	int ret = 0;

	expecting(server, "a Call");
	if (draw(server, OPERAND, 0) == BY_WORD)
		ret = answer_all(server);
	else if (is_given(server, OPERAND))
		ret = answer(server, named_call(server, OPERAND));
	else
		ret = (call ? 0 : take_call(server, &call)) ?:
			      answer(server, call);
	if (!ret && draw(server, WAIT, true))
		ret = connection_deliver(server);
	return ret;
}

/* Answer the open Calls and at least one, but take no more than @most in all. */
int serve_batch(struct server *server, u64 most, u64 *served)
{
	struct connection *connection = &server->connection;
	const u64 gather = draw(server, GATHER, 1);
	struct call *call;
	int ret = 0;

	expecting(server, "a Call");
	if (!connection->nr_taken)
		ret = take_call(server, &call);
	while (!ret && connection->nr_taken < min(gather, most) &&
	       !server_wait(server, call_or_loss,
			    clock_ns() + GATHER_PAUSE_NS) &&
	       !TAILQ_EMPTY(&connection->arrived))
		ret = take_call(server, &call);
	*served += connection->nr_taken;
	return ret ?: server->failure.fa_status ?: answer_all(server);
}

/* Whether a step that gave @ret found the client gone, and not by an error */
bool client_has_left(const struct server *server, int ret)
{
	const int loss = server->connection.endpoint.loss.fa_status;

	return ret == -ECHILD ||
	       (ret == -ENOTCONN && (loss == -ECONNRESET || !loss));
}

int step_serve(struct server *server)
{
	const u64 count = draw(server, OPERAND, UINT64_MAX);
	u64 served = 0;
	int ret = is_connected(server) ? 0 : -ENOTCONN;

	while (served < count && !ret)
		ret = serve_batch(server, count - served, &served);
	if (is_given(server, OPERAND))
		return ret ?: connection_deliver(server);
	return server->connections && client_has_left(server, ret) ? 0 : ret;
}
