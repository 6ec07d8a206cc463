// SPDX-License-Identifier: GPL-2.0
/* The server's one connection: its terms, and what is posted on it. */

#include "server.h"

#define DEFAULT_THRESHOLD 4096
#define DEFAULT_READ_DEPTH 16
#define SEND_QUEUE_DEPTH 256
#define LEAST_STAGING (256U << 10)

/* A script may grant any number, but few clients have more slots than this. */
#define MOST_RECEIVES 480U

/* For Replies to callbacks, and to see a Call too many instead of an RNR */
#define SPARE_RECEIVES 48

static void put_calls(struct call_list *list)
{
	struct call *next = TAILQ_FIRST(list);

	while (next) {
		struct call *call = next;

		next = TAILQ_NEXT(call, link);
		call_put(call);
	}
}

void connection_close(struct server *server)
{
	struct connection *connection = &server->connection;
	struct endpoint *endpoint = &connection->endpoint;

	/* Work that is still posted must not outlive its memory. */
	endpoint_disconnect(endpoint);
	memory_close(&connection->staging);
	endpoint_close(endpoint);
	put_calls(&connection->arrived);
	put_calls(&connection->taken);
	call_hold(&connection->last_exposed, NULL);
	callback_cut_off(server);
	*connection = (struct connection){ .calls_allowed = 1 };
	TAILQ_INIT(&connection->arrived);
	TAILQ_INIT(&connection->taken);
}

static bool request_is_waiting(const struct server *server)
{
	struct pollfd listener = { .fd = server->listener->channel->fd,
				   .events = POLLIN };

	return poll(&listener, 1, 0) > 0 || server->child_ended;
}

/* The next request takes the connection's place. */
int connection_await_request(struct server *server)
{
	struct endpoint request;
	int ret;

	expecting(server, "a request to connect");
	do {
		server->wants_request = true;
		ret = server_await(server, request_is_waiting);
		server->wants_request = false;
		if (ret)
			return ret;
	} while (!listener_take(server->listener, &request) &&
		 !server->child_ended);
	if (!request.id)
		return -ECHILD;

	connection_close(server);
	server->connection.endpoint = request;
	server->connections++;
	narrate(server, "< request to connect");
	return server_sleep(server, draw(server, AFTER, 0));
}

static struct terms our_terms(struct server *server)
{
	const struct srt_private_data data = {
		.pd_flags = draw(server, OFFER_INVALIDATION, true) * SRT_R_FLAG,
		.pd_send_size = draw(server, SEND_SIZE, DEFAULT_THRESHOLD),
		.pd_receive_size =
			draw(server, RECEIVE_SIZE, DEFAULT_THRESHOLD),
	};
	struct terms terms = {
		.private_length =
			draw(server, PRIVATE_DATA, SRT_PRIVATE_DATA_SIZE),
		.reads_issued = draw(server, READ_DEPTH, DEFAULT_READ_DEPTH),
	};

	if (is_given(server, PRIVATE_DATA))
		memcpy(terms.private_data, server->step->bytes,
		       terms.private_length);
	else
		srt_private_data_encode(terms.private_data, &data);
	return terms;
}

static int agree(struct server *server, const struct terms *terms)
{
	struct connection *connection = &server->connection;
	const struct terms *offer = &connection->endpoint.theirs;
	struct srt_private_data ours, theirs;

	srt_private_data_decode(terms->private_data, terms->private_length,
				&ours);
	srt_private_data_decode(offer->private_data, offer->private_length,
				&theirs);
	if (theirs.pd_flags & ~SRT_R_FLAG)
		return mismatch(
			server,
			"private data whose reserved bits are zero (RFC 8797 4)",
			"flags 0x%02x", theirs.pd_flags);

	connection->call_threshold =
		min(theirs.pd_send_size, ours.pd_receive_size);
	connection->reply_threshold =
		min(ours.pd_send_size, theirs.pd_receive_size);
	connection->may_invalidate =
		ours.pd_flags & theirs.pd_flags & SRT_R_FLAG;
	connection->may_read = terms->reads_issued && offer->reads_served;
	narrate(server,
		"> accept: thresholds %u for Calls and %u for Replies, %s remote invalidation",
		connection->call_threshold, connection->reply_threshold,
		connection->may_invalidate ? "with" : "no");
	return 0;
}

/* Accept the request in hand, on the terms of the step. */
int connection_accept(struct server *server)
{
	struct connection *connection = &server->connection;
	const struct terms terms = our_terms(server);
	struct srt_failure failure = {};
	struct queue_sizes sizes = {
		.sends = SEND_QUEUE_DEPTH,
		.receives = min(server->most_credits, MOST_RECEIVES) +
			    SPARE_RECEIVES,
	};
	int ret = agree(server, &terms);

	if (ret)
		return ret;
	/* With room to see by how much a Call is too long */
	sizes.receive_size = connection->call_threshold + SRT_MIN_THRESHOLD;
	ret = endpoint_accept(&connection->endpoint, &sizes, &terms,
			      step_deadline(server), &failure);
	if (ret == -ENOMEM || ret == -EINVAL || ret == -ENODEV)
		return cannot(server, "cannot accept: %s", failure.fa_reason);
	if (ret)
		return mismatch(server, "the connection to be established",
				"%s", failure.fa_reason);
	return 0;
}

static int posting_result(struct server *server, int ret)
{
	if (ret == -ETIMEDOUT)
		return mismatch(server, "work requests to complete",
				"nothing for %g s",
				(double)server->timeout_ns / NS_PER_SECOND);
	return ret ? -ENOTCONN : 0;
}

int connection_settle(struct server *server)
{
	return posting_result(server,
			      endpoint_settle(&server->connection.endpoint,
					      step_deadline(server)));
}

/*
 * Likewise after a message. A client may act on it and disconnect before its
 * adapter has acknowledged it; whether it may leave is for the next step to say.
 */
int connection_deliver(struct server *server)
{
	int ret = connection_settle(server);

	return client_has_left(server, ret) ? 0 : ret;
}

/*
 * Set *@room to registered memory, which is the caller's until its next call
 * here, and is left alone for as long as posted work uses it.
 */
int connection_stage(struct server *server, size_t size, u8 **room)
{
	struct connection *connection = &server->connection;
	struct memory *staging = &connection->staging;
	int ret;

	if (!is_connected(server))
		return -ENOTCONN;
	if (connection->staged + size >= staging->size) {
		ret = connection_settle(server);
		if (ret)
			return ret;
		connection->staged = 0;
	}
	if (size >= staging->size) {
		memory_close(staging);
		/* On iWARP, a Read's data arrives as a remote write. */
		ret = memory_open(staging, &connection->endpoint,
				  size + LEAST_STAGING, IBV_ACCESS_REMOTE_WRITE,
				  &server->failure);
		if (ret)
			return ret;
	}
	*room = staging->data + connection->staged;
	connection->staged += size;
	return 0;
}

/* For a Send, @remote has the length and the handle to invalidate. */
int connection_post(struct server *server, enum ibv_wr_opcode opcode,
		    const u8 *staged, const struct srt_segment *remote)
{
	struct connection *connection = &server->connection;
	struct ibv_sge sge = { .addr = (uintptr_t)staged,
			       .length = remote->sg_length,
			       .lkey = connection->staging.mr->lkey };
	struct ibv_send_wr request = {
		.sg_list = &sge,
		/* Some adapters take a length of zero for 2 GiB. */
		.num_sge = sge.length || opcode == IBV_WR_RDMA_READ,
		.opcode = opcode,
		.invalidate_rkey = remote->sg_handle,
		.wr.rdma = { .remote_addr = remote->sg_offset,
			     .rkey = remote->sg_handle },
	};

	return posting_result(server,
			      endpoint_post(&connection->endpoint, &request,
					    step_deadline(server)));
}
