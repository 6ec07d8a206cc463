// SPDX-License-Identifier: GPL-2.0
/* Calls in the reverse direction, and the client's Replies (RFC 8167). */

#include "server.h"

/* What Linux's NFSv4.1 client names when it creates a session */
#define NFS4_CALLBACK_PROGRAM 0x40000000
#define NFS4_CALLBACK_VERSION 1

static int send_callback(struct server *server, const struct kvec *rpc,
			 bool relayed)
{
	struct connection *connection = &server->connection;
	static const struct srt_lists no_chunks;
	const struct srt_header header = {
		.hd_xid = message_word(rpc, 0),
		.hd_version = SRT_RDMA_VERSION,
		.hd_credits = relayed ? 1 : draw(server, CREDITS, 1),
	};
	struct kvec message = { .iov_len = SRT_MIN_HEADER + rpc->iov_len };
	struct srt_cursor cursor;
	u8 *staged;
	int ret;

	if (message.iov_len > connection->reply_threshold)
		return cannot(server, "a callback of %zu bytes is not inline",
			      message.iov_len);
	if (connection->nr_callbacks == MAX_CALLBACKS)
		return cannot(server, "%d callbacks are unanswered",
			      MAX_CALLBACKS);
	ret = connection_stage(server, message.iov_len, &staged);
	if (ret)
		return ret;

	message.iov_base = staged;
	cursor = srt_cursor_of_piece(&message);
	srt_header_encode(&cursor, &header, &no_chunks);
	srt_cursor_write(&cursor, rpc->iov_base, rpc->iov_len);
	if (!relayed)
		message_spoil(server, &message);
	connection->callbacks[connection->nr_callbacks++] =
		(struct callback){ header.hd_xid, relayed };
	narrate(server, "> callback 0x%08x: %zu bytes", header.hd_xid,
		message.iov_len);
	return connection_post(
		server, IBV_WR_SEND, staged,
		&(struct srt_segment){ .sg_length = message.iov_len });
}

int callback_send_null(struct server *server, u32 xid)
{
	u8 bytes[SRT_RPC_CALL_SIZE];
	const struct kvec rpc = { bytes, sizeof(bytes) };
	struct srt_cursor cursor = srt_cursor_of_piece(&rpc);

	if (!is_connected(server))
		return -ENOTCONN;
	srt_rpc_call_encode(&cursor, xid,
			    draw(server, PROGRAM, NFS4_CALLBACK_PROGRAM),
			    NFS4_CALLBACK_VERSION, SRT_PROC_NULL);
	return send_callback(server, &rpc, false);
}

/* Between connections the callback is lost, as a real server's would be. */
void callback_relay(struct server *server, const struct kvec *message)
{
	if (is_connected(server))
		send_callback(server, message, true);
}

static int check_reply(struct server *server, const struct call *reply)
{
	struct srt_cursor cursor = srt_cursor_of_piece(&reply->request.bytes);
	const struct srt_header *header = &reply->header;
	struct srt_failure failure = {};
	struct srt_rpc_reply rpc;

	if (!header->hd_credits)
		return mismatch(server, "a grant above zero (RFC 8167 4.1)",
				"none in the Reply to callback 0x%08x",
				header->hd_xid);
	if (header->hd_proc == SRT_RDMA_ERROR)
		return 0;
	if (header->hd_proc != SRT_RDMA_MSG || reply->lists.li_nr_chunks)
		return mismatch(
			server,
			"an inline Reply to a callback without chunks (RFC 8167 5.2)",
			"procedure %u and %u chunks", header->hd_proc,
			reply->lists.li_nr_chunks);
	if (srt_rpc_reply_decode(&cursor, header->hd_xid, &rpc, &failure) ==
	    -EPROTO)
		return mismatch(server, "an RPC Reply to the callback", "%s",
				failure.fa_reason);
	return 0;
}

/* The RFCs of the transport do not keep a Reply to its Call's connection. */
void callback_cut_off(struct server *server)
{
	const struct connection *connection = &server->connection;

	if (connection->nr_callbacks)
		server->nr_cut_off = 0;
	for (u32 i = 0; i < connection->nr_callbacks; i++)
		server->cut_off[server->nr_cut_off++] =
			connection->callbacks[i].xid;
}

static int take_late_reply(struct server *server, const struct call *reply)
{
	const u32 xid = reply->header.hd_xid;

	for (u32 i = 0; i < server->nr_cut_off; i++) {
		if (server->cut_off[i] != xid)
			continue;
		server->cut_off[i] = server->cut_off[--server->nr_cut_off];
		narrate(server,
			"< Reply to callback 0x%08x of a lost connection", xid);
		return check_reply(server, reply);
	}
	return mismatch(server,
			"a Reply only to an open callback (RFC 8167 5.2)",
			"one with xid 0x%08x", xid);
}

int callback_take_reply(struct server *server, const struct call *reply)
{
	struct connection *connection = &server->connection;
	struct callback *end = connection->callbacks + connection->nr_callbacks;
	struct callback *callback = connection->callbacks;
	const u32 xid = reply->header.hd_xid;
	bool relayed;

	while (callback < end && callback->xid != xid)
		callback++;
	if (callback == end)
		return take_late_reply(server, reply);
	narrate(server, "< Reply to callback 0x%08x: grants %u credits", xid,
		reply->header.hd_credits);
	relayed = callback->relayed;
	*callback = end[-1];
	connection->nr_callbacks--;

	if (check_reply(server, reply))
		return server->failure.fa_status;
	connection->callback_replies += !relayed;
	if (relayed && reply->header.hd_proc == SRT_RDMA_MSG)
		return upstream_send(server, &reply->request.bytes);
	return 0;
}
