// SPDX-License-Identifier: GPL-2.0
/* The usual case: a few shapes, each with a few sizes. */

#include <stdlib.h>

#include "case.h"

/* Two bytes short of a page's end, so that even small items cross it */
#define ODD_OFFSET 4094

/* From here on a size is tried in one variant only, to save time. */
#define LARGE (256U << 10)

/* Some servers announce more, but have buffers only for what clients send. */
#define LARGEST (1U << 20)

#define PROBE_SIZE 64
#define ANY_COUNT 12
#define ANY_LEAST 16
#define ANY_BITS 15

/* Takes the next word off a list with spaces. Returns false at its end. */
bool next_word(const char **list, char *word, size_t size)
{
	size_t length = strcspn(*list, " ");

	snprintf(word, size, "%.*s", (int)length, *list);
	*list += length + ((*list)[length] == ' ');
	return length;
}

void trial_set_shape(struct trial *trial, const char *template, u32 number)
{
	size_t at = 0;

	for (; *template && at < sizeof(trial->shape) - 16; template ++)
		if (*template == '#')
			at += sprintf(trial->shape + at, "%u", number);
		else
			trial->shape[at++] = *template;
	trial->shape[at] = '\0';
}

/*
 * Sum up one step of a case. A breach counts before a failure, which it may well
 * have caused, and a step that is out of reach does not end the case.
 */
int trial_settle(struct trial *trial)
{
	struct srt_failure *breach = &trial->client->link->breach;
	struct srt_failure *failure = &trial->failure;

	if (breach->fa_status)
		*failure = *breach;
	srt_failure_clear(breach);
	if (failure->fa_status != OUT_OF_REACH) {
		trial->tried++;
		return failure->fa_status;
	}
	srt_fail(&trial->left_out, OUT_OF_REACH, "%s", failure->fa_reason);
	srt_failure_clear(failure);
	return 0;
}

/*
 * Servers take other paths for data that starts on a page, for a READ that does
 * not end its COMPOUND, and for segments that share a handle.
 */
static int prepare(struct trial *trial, struct exchange *exchange, bool variant,
		   struct srt_failure *failure)
{
	exchange->workspace = trial->workspace;
	exchange->client = trial->client;
	exchange->subject = trial->what->subject;
	exchange->offset = variant ? 0 : ODD_OFFSET;
	exchange->with_size = variant;
	exchange_prepare(exchange, trial->shape, failure);
	exchange->request.call.one_handle = variant;
	return failure->fa_status;
}

/* Try trial->shape. */
int trial_exchange(struct trial *trial, bool variant)
{
	struct srt_failure *failure = &trial->failure;
	struct exchange exchange = {};

	if (!prepare(trial, &exchange, variant, failure) &&
	    !request_start(&exchange.request, failure) &&
	    !exchange_finish(&exchange, failure))
		exchange_read_back(&exchange, failure);
	exchange_release(&exchange);
	return trial_settle(trial);
}

static bool has_results(const char *template)
{
	return strstr(template, "result:") || strstr(template, "write:");
}

static long edge_of(struct trial *trial, const char *template, bool variant)
{
	const struct link *link = trial->client->link;
	struct exchange exchange = {};
	const u32 *sizes = exchange.request.call.inline_size;
	struct srt_failure ignored = {};

	trial_set_shape(trial, template, PROBE_SIZE);
	if (!prepare(trial, &exchange, variant, &ignored))
		call_encode(&exchange.request.call, &ignored);
	exchange_release(&exchange);
	if (has_results(template))
		return PROBE_SIZE + (long)link->reply_threshold -
		       sizes[SRT_RESULTS];
	return PROBE_SIZE + (long)link->call_threshold - sizes[SRT_ARGS];
}

static u32 size_of(struct trial *trial, const char *word, const char *template,
		   bool variant)
{
	const struct export *export = &trial->workspace->export;
	long size = strtol(word + strcspn(word, "+-0123456789"), NULL, 10);

	if (!strncmp(word, "edge", strlen("edge")))
		size += edge_of(trial, template, variant);
	else if (!strncmp(word, "max", strlen("max")))
		size += min(has_results(template) ? export->largest_read :
						    export->largest_write,
			    LARGEST);
	return max(size, 0);
}

static int try_size(struct trial *trial, const char *template, const char *word)
{
	for (int variant = 0; variant < 2; variant++) {
		u32 size = size_of(trial, word, template, variant);

		trial_set_shape(trial, template, size);
		if ((size < LARGE || variant == !(size % SRT_WORD)) &&
		    trial_exchange(trial, variant))
			break;
	}
	return trial->failure.fa_status;
}

/* The same draws every time, so that a failure can be repeated */
static void run_any(struct trial *trial)
{
	char template[SRT_SHAPE_TEXT_SIZE];
	u64 state = 0;

	for (int i = 0; i < ANY_COUNT; i++) {
		const char *shapes = trial->what->shapes;

		while (next_word(&shapes, template, sizeof(template))) {
			u32 scale = BIT(srt_random_below(&state, ANY_BITS + 1));

			trial_set_shape(
				trial, template,
				ANY_LEAST + srt_random_below(&state, scale));
			if (trial_exchange(trial, srt_random_below(&state, 2)))
				return;
		}
	}
}

/* Shapes take turns, so that what one leaves behind in a server meets another. */
static int run_round(struct trial *trial, const char *sizes)
{
	char template[SRT_SHAPE_TEXT_SIZE], size[16];

	for (bool first = true; next_word(&sizes, size, sizeof(size));
	     first = false) {
		const char *shapes = trial->what->shapes;

		while (next_word(&shapes, template, sizeof(template)))
			if ((first || strchr(template, '#')) &&
			    try_size(trial, template, size))
				return trial->failure.fa_status;
	}
	return 0;
}

void run_shapes(struct trial *trial)
{
	const char *sizes = trial->what->sizes ?: "0";
	u32 rounds = trial->what->rounds ?: 1;

	if (!strcmp(sizes, "any"))
		run_any(trial);
	else
		while (rounds-- && !run_round(trial, sizes))
			;
}
