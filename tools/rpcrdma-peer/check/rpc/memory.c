// SPDX-License-Identifier: GPL-2.0
/* The memory behind a call's chunks, and the server's access to it. */

#include <sys/mman.h>

#include "call.h"

/* No server may count on any alignment of a segment, though it is quicker. */
#define CHUNK_OFFSET 67

struct srt_cursor call_view(const struct call *call,
			    const struct srt_chunk *chunk,
			    struct chunk_view *view)
{
	srt_stream_init(&view->stream, view->pieces, ARRAY_SIZE(view->pieces));
	srt_layout_add_chunk(&call->layout, &call->sent.sh_lists, chunk,
			     chunk->ch_length, &view->stream);
	return srt_cursor_of_stream(&view->stream);
}

/* Give the chunks memory, with guards around each segment. */
int call_place(struct call *call, struct srt_failure *failure)
{
	const struct srt_layout_rules rules = {
		.lr_offset = call->timed ? 0 : CHUNK_OFFSET,
		.lr_region_pages = U32_MAX,
		.lr_per_segment = !call->one_handle,
	};
	struct srt_layout *layout = &call->layout;
	void *memory;

	if (srt_layout_plan(layout, &call->sent.sh_lists, &rules, failure) ||
	    !layout->lo_size)
		return failure->fa_status;
	memory = mmap(NULL, layout->lo_size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (memory == MAP_FAILED)
		return srt_fail(failure, NO_RESOURCES, "no memory for %u bytes",
				layout->lo_size);
	layout->lo_base = memory;
	srt_layout_mark(layout, &call->sent.sh_lists);
	return 0;
}

static const struct payload *payload_at(const struct call *call, u32 position)
{
	u32 item = 0;

	while (call->reduced[item].position != position)
		item++;
	return call->reduced[item].payload;
}

/* Write what the Read chunks hold. Padding, if any, is zero as it was mapped. */
void call_fill(const struct call *call, bool with_payloads)
{
	const struct srt_chunk *chunk;
	struct chunk_view view;

	for (u32 i = 0;
	     (chunk = srt_lists_find(&call->sent.sh_lists, SRT_READ, i)); i++) {
		struct srt_cursor cursor = call_view(call, chunk, &view);
		const struct payload *payload;
		u32 done = 0, length;
		u8 *bytes;

		if (!chunk->ch_position) {
			srt_cursor_write(&cursor, call->message.iov_base,
					 call->message.iov_len);
			continue;
		}
		payload = payload_at(call, chunk->ch_position);
		for (; with_payloads &&
		       (bytes = srt_cursor_next(&cursor, payload->length - done,
						&length));
		     done += length)
			payload_fill(payload, done, bytes, length);
	}
}

/* The bind precedes the Call in the Send Queue, so nothing need wait for it. */
static int bind_window(struct call *call, u32 index, unsigned int access,
		       u32 *handle, struct srt_failure *failure)
{
	struct endpoint *endpoint = &call->link->endpoint;
	struct ibv_mw *window = ibv_alloc_mw(endpoint->pd, IBV_MW_TYPE_2);
	struct ibv_mr *mr = call->mrs[index];
	struct ibv_send_wr bind = { .opcode = IBV_WR_BIND_MW };
	int ret;

	if (!window)
		return srt_fail(failure, NO_RESOURCES,
				"cannot allocate a memory window: %m");
	call->windows[index] = window;
	*handle = ibv_inc_rkey(window->rkey);
	bind.bind_mw.mw = window;
	bind.bind_mw.rkey = *handle;
	bind.bind_mw.bind_info =
		(struct ibv_mw_bind_info){ mr, (uintptr_t)mr->addr, mr->length,
					   access };
	ret = endpoint_post(endpoint, &bind,
			    clock_ns() + call->link->timeout_ns);
	if (ret)
		return srt_fail(failure, ret, "cannot bind a memory window: %s",
				endpoint->loss.fa_reason);
	return 0;
}

/*
 * Guards cannot show a Read that strays, but the adapter can refuse it. An empty
 * segment keeps its guards, as a registration cannot be empty.
 */
static u32 unregistered_margin(const struct srt_region *region)
{
	if (region->rg_writable || region->rg_length == 2 * SRT_GUARD_SIZE)
		return 0;
	return SRT_GUARD_SIZE;
}

static int register_region(struct call *call, u32 index,
			   struct srt_failure *failure)
{
	const struct srt_layout *layout = &call->layout;
	const struct srt_region *region = &layout->lo_regions[index];
	const struct link *link = call->link;
	bool by_window = link->offer->windows && link_has_windows(link);
	unsigned int access = region->rg_writable ? IBV_ACCESS_REMOTE_WRITE :
						    IBV_ACCESS_REMOTE_READ;
	u32 margin = unregistered_margin(region);
	u32 handle;

	call->mrs[index] = ibv_reg_mr(
		link->endpoint.pd, layout->lo_base + region->rg_start + margin,
		region->rg_length - 2 * margin,
		IBV_ACCESS_LOCAL_WRITE |
			(by_window ? IBV_ACCESS_MW_BIND : access));
	if (!call->mrs[index])
		return srt_fail(failure, NO_RESOURCES,
				"cannot register %u bytes: %m; see 'ulimit -l'",
				region->rg_length);
	handle = call->mrs[index]->rkey;
	if (by_window && bind_window(call, index, access, &handle, failure))
		return failure->fa_status;

	for (u32 i = region->rg_first; i < region->rg_first + region->rg_count;
	     i++) {
		struct srt_segment *segment =
			&call->sent.sh_lists.li_segments[i];

		segment->sg_handle = handle;
		segment->sg_offset =
			(uintptr_t)layout->lo_base + layout->lo_place[i];
	}
	return 0;
}

/* Register the chunks, each for its own direction only. */
int call_register(struct call *call, struct srt_failure *failure)
{
	for (u32 i = 0; i < call->layout.lo_nr_regions; i++)
		if (register_region(call, i, failure))
			return failure->fa_status;
	return 0;
}

void call_deregister(struct call *call)
{
	for (u32 i = 0; i < call->layout.lo_nr_regions; i++) {
		if (call->windows[i])
			ibv_dealloc_mw(call->windows[i]);
		if (call->mrs[i])
			ibv_dereg_mr(call->mrs[i]);
		call->windows[i] = NULL;
		call->mrs[i] = NULL;
	}
}

void call_unplace(struct call *call)
{
	call_deregister(call);
	if (call->layout.lo_base)
		munmap(call->layout.lo_base, call->layout.lo_size);
	call->layout.lo_base = NULL;
}
