// SPDX-License-Identifier: GPL-2.0
/* Building a COMPOUND, and matching its results to it. */

#include "compound.h"

#define COMPOUND_PROCEDURE 1
#define ATTRIBUTE_MODE 33

#define STATEID 16
#define CHANGE 20
#define BITMAP 16

#define OPERATION(name, size) [OP_##name] = { #name, size }

/* The sizes are the most that a result has after its status. */
static const struct {
	const char *name;
	u32 size;
} operations[] = {
	OPERATION(CLOSE, STATEID),
	OPERATION(CREATE, CHANGE + BITMAP),
	OPERATION(DELEGRETURN, 0),
	OPERATION(GETATTR, BITMAP + 20),
	OPERATION(GETFH, 132),
	OPERATION(LOOKUP, 0),
	OPERATION(OPEN, 2 * STATEID + CHANGE + BITMAP + 300),
	OPERATION(OPEN_CONFIRM, STATEID),
	OPERATION(PUTFH, 0),
	OPERATION(PUTROOTFH, 0),
	OPERATION(READ, 8),
	OPERATION(READDIR, LISTING_SLACK),
	OPERATION(READLINK, 4),
	OPERATION(REMOVE, CHANGE),
	OPERATION(SETATTR, BITMAP),
	OPERATION(SETCLIENTID, 128),
	OPERATION(SETCLIENTID_CONFIRM, 0),
	OPERATION(WRITE, 16),
	OPERATION(EXCHANGE_ID, 3072),
	OPERATION(CREATE_SESSION, 88),
	OPERATION(DESTROY_SESSION, 0),
	OPERATION(SEQUENCE, 36),
	OPERATION(DESTROY_CLIENTID, 0),
	OPERATION(RECLAIM_COMPLETE, 0),
};

static operation4 *append(struct request *request, enum opcode4 opcode)
{
	u_int *count = &request->arguments.compound.operations.operations_len;
	operation4 *operation = &request->operations[(*count)++];

	request->call.results_size += 2 * SRT_WORD + operations[opcode].size;
	operation->opcode = opcode;
	return operation;
}

/* The first begins the COMPOUND, with a SEQUENCE if there is a session. */
operation4 *compound_add(struct request *request, enum opcode4 opcode)
{
	compound4_args *compound = &request->arguments.compound;
	const struct client *client = request->client;
	struct call *call = &request->call;

	if (!call->procedure) {
		call->procedure = COMPOUND_PROCEDURE;
		call->encode = XDR_OF(xdr_compound4_args);
		call->decode = XDR_OF(xdr_compound4_result);
		call->results_size = 3 * SRT_WORD;
		call->may_empty_chunks = true;
		compound->minor_version = client->version - NFS_V4_0;
		compound->operations.operations_val = request->operations;
		if (client->session.exists)
			append(request, OP_SEQUENCE);
	}
	return append(request, opcode);
}

/* Make @handle the current one, unless it is. */
void compound_put(struct request *request, struct handle *handle)
{
	if (request->current != handle)
		ARGUMENTS(request, OP_PUTFH, handle) =
			(handle4){ handle->length, handle->bytes };
	request->current = handle;
}

const result4 *compound_result(const struct request *request,
			       enum opcode4 opcode)
{
	const compound4_result *compound = &request->results.compound;
	const result4 *result =
		&compound->results.results_val[compound->results.results_len];

	while ((--result)->opcode != opcode)
		;
	return result;
}

/* The first @succeeded results may be used, whatever this returns. */
int compound_check(struct request *request, u32 *succeeded,
		   struct srt_failure *failure)
{
	const compound4_result *compound = &request->results.compound;
	u32 due = request->arguments.compound.operations.operations_len;
	const result4 *results = compound->results.results_val;
	u32 count = compound->results.results_len, good = 0;

	while (good < min(count, due) && !results[good].result4_u.status &&
	       results[good].opcode == request->operations[good].opcode)
		good++;
	*succeeded = good;
	if (compound->status == STATUS_OP_ILLEGAL && good < due)
		return srt_fail(
			failure, WRONG_DATA,
			"the server took %s for an illegal operation, so it has not put the Call together as it was sent (RFC 8166 3.4.5)",
			operations[request->operations[good].opcode].name);
	if (compound->status)
		return request_fail(
			request,
			good < min(count, due) ?
				operations[request->operations[good].opcode]
					.name :
				"COMPOUND",
			compound->status, failure);
	if (good == due && count == due)
		return 0;
	return srt_fail(
		failure, WRONG_DATA,
		"a COMPOUND of %u operations succeeded with %u results, of which %u match (RFC 7530 15.2.4)",
		due, count, good);
}

/* For a request whose results are of no interest */
int compound_run_once(struct request *request, struct srt_failure *failure)
{
	request_run(request, failure);
	request_release(request);
	return failure->fa_status;
}

attributes4 private_mode(void)
{
	static u_int which[] = { 0, 1U << (ATTRIBUTE_MODE - 32) };
	static char mode[] = { 0, 0, PRIVATE_MODE >> 8,
			       (char)(PRIVATE_MODE & 0xff) };

	return (attributes4){ { ARRAY_SIZE(which), which },
			      { sizeof(mode), mode } };
}
