// SPDX-License-Identifier: GPL-2.0
/* What a shape of the module's language means to an NFS server. */

#include "exchange.h"

#define REQUIRED_SEGMENTS 16
#define GANESHA_LARGEST (1023U << 10)

/* Every result is DDP-eligible here, so none can let a later one have its chunk. */
int shape_parse(struct srt_shape *shape, const char *text,
		struct srt_failure *failure)
{
	struct srt_request *request = &shape->sh_request;

	if (srt_shape_parse(shape, text, failure))
		return failure->fa_status;
	if (request->rq_eligible & (request->rq_eligible + 1))
		return srt_fail(
			failure, -EINVAL,
			"over NFS, 'result' must come after 'write' and 'eligible'");
	request->rq_eligible = BIT(request->rq_items[SRT_RESULTS].it_count) - 1;

	for (u32 i = 0; i < request->rq_items[SRT_RESULTS].it_count; i++) {
		const struct srt_chunk *chunk =
			srt_shape_item_chunk(shape, SRT_RESULTS, i);

		if (chunk &&
		    chunk->ch_length <
			    request->rq_items[SRT_RESULTS].it_length[i])
			return srt_fail(
				failure, -EINVAL,
				"result %u does not fit its Write chunk", i);
	}
	return 0;
}

static u32 data_read_chunks(const struct srt_shape *shape)
{
	return srt_lists_count(&shape->sh_lists, SRT_READ) -
	       !!srt_shape_long_chunk(shape, SRT_ARGS);
}

/* Whether a server must accept it (RFC 8267 6.4.2) */
bool shape_is_required(const struct srt_shape *shape)
{
	const struct srt_chunk *chunk;

	srt_for_each_chunk(
		chunk, &shape->sh_lists) if (chunk->ch_count >
					     REQUIRED_SEGMENTS) return false;
	return data_read_chunks(shape) <= 1 &&
	       srt_lists_count(&shape->sh_lists, SRT_WRITE) <= 1;
}

/*
 * Returns what about a legal shape has made some server crash, warn or overwrite
 * its own memory; or NULL. Documentation/conformance.rst says which server.
 */
const char *shape_harm(const struct srt_shape *shape)
{
	const struct srt_chunk *whole = srt_shape_long_chunk(shape, SRT_ARGS);
	const struct srt_lists *lists = &shape->sh_lists;
	const struct srt_chunk *chunk;

	if (data_read_chunks(shape) > 1)
		return "several Read chunks";
	if (whole && srt_late_read(lists, 0)->ch_count > whole->ch_count)
		return "a Read chunk with more segments than its Position-Zero chunk";

	srt_for_each_chunk(chunk, lists)
	{
		const struct srt_segment *segments =
			&lists->li_segments[chunk->ch_first];

		if (!chunk->ch_count)
			return "an empty Write chunk";
		if (chunk->ch_type == SRT_READ &&
		    chunk->ch_count > 4 * REQUIRED_SEGMENTS)
			return "more than 64 Read segments";
		for (u32 i = 0; i < chunk->ch_count; i++)
			if (!segments[i].sg_length &&
			    chunk->ch_type != SRT_REPLY)
				return "an empty Read or Write segment";
	}
	return NULL;
}

/* Likewise. These are too ordinary to be kept from every server. */
const char *shape_harm_to_ganesha(const struct srt_shape *shape,
				  enum subject subject)
{
	const struct srt_items *arguments =
		&shape->sh_request.rq_items[SRT_ARGS];
	const struct srt_items *results =
		&shape->sh_request.rq_items[SRT_RESULTS];

	if (subject == SUBJECT_LINK)
		return data_read_chunks(shape) ? "a path in a Read chunk" :
						 NULL;
	if (arguments->it_count && srt_shape_long_chunk(shape, SRT_ARGS))
		return "a WRITE in a Long Call";
	if (max(srt_items_payload(arguments), srt_items_payload(results)) >
	    GANESHA_LARGEST)
		return "a full MiB";
	if (results->it_count > 1)
		return "an operation after a READ";
	if (srt_lists_count(&shape->sh_lists, SRT_WRITE) > 1)
		return "several Write chunks";
	if (results->it_count && !results->it_length[0] &&
	    subject != SUBJECT_FILE_END)
		return "a READ of no bytes";
	return NULL;
}
