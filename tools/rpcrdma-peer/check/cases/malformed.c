// SPDX-License-Identifier: GPL-2.0
/* Calls that break a rule themselves, and what a server owes them (RFC 8166 4.5). */

#include <unistd.h>

#include "case.h"

/* An answer that is not due has had its time after this and two further calls. */
#define SILENCE_US 200000

static void expect_silence(struct trial *trial, const struct call *call)
{
	struct srt_failure *failure = &trial->failure;
	struct request null;

	for (int i = 0; i < 2 && !failure->fa_status; i++) {
		usleep(i * SILENCE_US);
		request_init(&null, trial->client, NULL);
		request_run(&null, failure);
		request_release(&null);
	}
	if (!call->pending.open)
		srt_fail(failure, RULE_BROKEN,
			 "the server answered a message that it must discard");
}

static void expect_error(struct trial *trial, struct exchange *exchange)
{
	const struct call *call = &exchange->request.call;
	struct srt_failure *failure = &trial->failure;

	exchange_finish(exchange, failure);
	if (!call->pending.answered_ns ||
	    (failure->fa_status == RULE_BROKEN &&
	     call->header.hd_proc == SRT_RDMA_ERROR))
		return;
	srt_failure_clear(failure);
	if (call->header.hd_proc != SRT_RDMA_ERROR)
		srt_fail(failure, CALL_FAILED,
			 "the server sent a Reply, where RDMA_ERROR was due");
}

/* Any error will do, as will closing the connection or returning less data. */
static void expect_no_damage(struct trial *trial, struct exchange *exchange)
{
	struct srt_failure *failure = &trial->failure;

	if (!exchange_finish(exchange, failure))
		exchange_read_back(exchange, failure);
	else if (failure->fa_status == CHUNKS_REFUSED ||
		 failure->fa_status == CALL_FAILED ||
		 failure->fa_status == OUT_OF_REACH ||
		 failure->fa_status == -ECONNRESET)
		srt_failure_clear(failure);
}

static void commit(struct trial *trial, struct exchange *exchange, u32 offset)
{
	const struct check_case *what = trial->what;
	bool silence = srt_fault_expectation(what->fault) == SRT_EXPECT_SILENCE;
	struct call *call = &exchange->request.call;

	/* A message that is discarded never gives its credit back. */
	if (silence && link_credits(call->link) < 2) {
		srt_fail(&trial->failure, OUT_OF_REACH, "it needs 2 credits");
		return;
	}
	call->fault = what->fault;
	call->fault_offset = offset;
	if (request_start(&exchange->request, &trial->failure))
		return;

	switch (what->fault) {
	case SRT_FAULT_BAD_POSITION:
	case SRT_FAULT_LONG_READ:
	case SRT_FAULT_SMALL_WRITE:
	case SRT_FAULT_SMALL_REPLY:
	case SRT_FAULT_NO_REPLY_CHUNK:
		expect_no_damage(trial, exchange);
		break;
	default:
		if (silence)
			expect_silence(trial, call);
		else
			expect_error(trial, exchange);
	}
}

/* Returns the answer's header, which is zero if there was none. */
static struct srt_header send_malformed(struct trial *trial, u32 offset)
{
	struct exchange exchange = { trial->workspace, trial->client };
	struct srt_header header;

	trial_set_shape(trial, trial->what->shapes, 0);
	if (!exchange_prepare(&exchange, trial->shape, &trial->failure))
		commit(trial, &exchange, offset);
	header = exchange.request.call.header;
	exchange_release(&exchange);
	trial_settle(trial);
	return header;
}

/* Whether the server now closes the connection is its own choice. */
static void hang_up(struct trial *trial)
{
	link_close(trial->client->link);
}

void run_malformed(struct trial *trial)
{
	send_malformed(trial, trial->what->fault_offset);
	hang_up(trial);
}

/* A version that the server claims may get any answer but ERR_VERS. */
void run_other_version(struct trial *trial)
{
	struct srt_failure *failure = &trial->failure;
	struct srt_header answer;

	answer = send_malformed(trial, trial->what->fault_offset);
	hang_up(trial);
	if (failure->fa_status || answer.hd_high_version <= SRT_RDMA_VERSION ||
	    client_connect(trial->client, &usual_offer, failure))
		return;
	answer = send_malformed(trial, answer.hd_high_version);
	if (answer.hd_proc != SRT_RDMA_ERROR || answer.hd_error != SRT_ERR_VERS)
		srt_failure_clear(failure);
	hang_up(trial);
}

/*
 * In turn with the legal Call of the same shape, on one connection. An error must
 * use up nothing, and take nothing from an earlier call.
 */
void run_malformed_often(struct trial *trial)
{
	const struct check_case *what = trial->what;
	struct srt_failure *failure = &trial->failure;

	if (!trial_has_windows(trial))
		return;
	trial_set_shape(trial, what->shapes, 0);
	for (u32 round = 0; round < what->rounds && !failure->fa_status;
	     round++) {
		if (!trial_exchange(trial, true)) {
			send_malformed(trial, what->fault_offset);
		} else if (round && failure->fa_status == -ECONNRESET) {
			srt_failure_clear(failure);
			break;
		}
	}
	hang_up(trial);
}
