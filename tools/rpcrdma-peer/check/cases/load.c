// SPDX-License-Identifier: GPL-2.0
/* Cases that use every credit at once. */

#include <stdlib.h>

#include "case.h"

#define ROUNDS 3

/* From one call's data to the next, which no shape of these cases exceeds */
#define STRIDE 12289

#define SEGMENTED_READ "read:256/16"

static void burst(struct trial *trial, struct call *calls, u32 count)
{
	struct srt_failure *failure = &trial->failure;
	const struct client *client = trial->client;

	for (u32 i = 0; i < count; i++) {
		calls[i].link = client->link;
		calls[i].credential = client->credential;
		calls[i].program = NFS_PROGRAM;
		calls[i].version = client->dialect->version;
		if (!failure->fa_status)
			call_start(&calls[i], failure);
	}
	for (u32 i = 0; i < count && !failure->fa_status; i++)
		call_finish(&calls[i], failure);
	for (u32 i = 0; i < count; i++)
		call_release(&calls[i]);
}

/* NULL calls need no slot, and arrive faster than Receives can be posted. */
void run_burst(struct trial *trial)
{
	for (int round = 0; round < ROUNDS; round++) {
		u32 count = link_credits(trial->client->link);
		struct call *calls = calloc(count, sizeof(*calls));

		if (calls)
			burst(trial, calls, count);
		else
			srt_fail(&trial->failure, NO_RESOURCES,
				 "out of memory");
		free(calls);
		if (trial_settle(trial))
			return;
	}
}

static int prepare_all(struct trial *trial, struct exchange *exchanges,
		       u32 count, u32 *prepared)
{
	const char *shapes = "";

	for (*prepared = 0; *prepared < count && !trial->failure.fa_status;) {
		struct exchange *exchange = &exchanges[(*prepared)++];

		if (!*shapes)
			shapes = trial->what->shapes;
		next_word(&shapes, trial->shape, sizeof(trial->shape));
		exchange->workspace = trial->workspace;
		exchange->client = trial->client;
		exchange->offset = (exchange - exchanges) * STRIDE;
		exchange_prepare(exchange, trial->shape, &trial->failure);
		exchange->request.call.one_handle = true;
	}
	trial->shape[0] = '\0';
	return trial->failure.fa_status;
}

static void exchange_all(struct trial *trial, struct exchange *exchanges,
			 u32 count)
{
	struct srt_failure *failure = &trial->failure;
	u32 prepared;

	prepare_all(trial, exchanges, count, &prepared);
	for (u32 i = 0; i < count && !failure->fa_status; i++)
		request_start(&exchanges[i].request, failure);
	for (u32 i = 0; i < count && !failure->fa_status; i++)
		exchange_finish(&exchanges[i], failure);
	for (u32 i = 0; i < count && !failure->fa_status; i++)
		exchange_read_back(&exchanges[i], failure);
	for (u32 i = 0; i < prepared; i++)
		exchange_release(&exchanges[i]);
}

void run_parallel(struct trial *trial)
{
	struct client *client = trial->client;

	for (int round = 0; round < ROUNDS; round++) {
		u32 count = client_depth(client);
		struct exchange *exchanges = calloc(count, sizeof(*exchanges));

		if (exchanges)
			exchange_all(trial, exchanges, count);
		else
			srt_fail(&trial->failure, NO_RESOURCES,
				 "out of memory");
		free(exchanges);
		if (trial_settle(trial) || trial->left_out.fa_status)
			return;
	}
}

/*
 * More RDMA Writes at once than a Send Queue holds. A server may miscount the room
 * that RDMA Reads leave there, so trial->what->rounds of those go first.
 */
void run_saturation(struct trial *trial)
{
	trial_set_shape(trial, SEGMENTED_READ, 0);
	for (u32 i = 0; i < trial->what->rounds; i++)
		if (trial_exchange(trial, true))
			return;
	run_parallel(trial);
}
