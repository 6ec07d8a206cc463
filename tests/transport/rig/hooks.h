/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler reads this before each of the transport's files, which sends
 * their calls through the rig. The headers that declare the real functions come
 * first, so that only the transport's own code is affected. No macro holds a
 * branch, since gcov would count it as the transport's.
 */

#ifndef RIG_HOOKS_H
#define RIG_HOOKS_H

#include <linux/highmem.h>
#include <linux/sunrpc/clnt.h>
#include <linux/sunrpc/svcsock.h>
#include <rdma/ib_cm.h>

#include "wrappers.h"

#define RIG_SITE(kind, call)						\
({									\
	static struct rig_site *found;					\
									\
	rig_site(&found, KBUILD_BASENAME, __func__, call, RIG_##kind);	\
})

#define RIG_WRAP(kind, call, ...) rig_##call(RIG_SITE(kind, #call), __VA_ARGS__)
#define RIG_BEFORE(call, ...) \
	({ rig_pause(RIG_SITE(WAIT, #call)); (call)(__VA_ARGS__); })

/* Inline, so that traces and kmemleak still name the transport as the caller */
static __always_inline void *rig_kmalloc(struct rig_site *site, size_t size,
					 gfp_t gfp, int node)
{
	void *memory = NULL;

	if (!rig_allocation_fails(site, gfp))
		memory = kmalloc_node(size, gfp, node);
	return rig_allocated(site, memory, size);
}

static __always_inline void *rig_kcalloc(struct rig_site *site, size_t count,
					 size_t size, gfp_t gfp, int node)
{
	return rig_kmalloc(site, size_mul(count, size), gfp | __GFP_ZERO, node);
}

#undef alloc_page
#undef alloc_workqueue
#undef flush_workqueue
#undef ib_alloc_pd
#undef kcalloc
#undef kcalloc_node
#undef kmalloc
#undef kmalloc_node
#undef kzalloc
#undef kzalloc_node
#undef percpu_counter_init
#undef rdma_create_id
#undef register_sysctl

#define kmalloc_node(size, gfp, node) \
	rig_kmalloc(RIG_SITE(MEMORY, "kmalloc"), size, gfp, node)
#define kcalloc_node(count, size, gfp, node) \
	rig_kcalloc(RIG_SITE(MEMORY, "kmalloc"), count, size, gfp, node)
#define kzalloc_node(size, gfp, node)	kcalloc_node(1, size, gfp, node)
#define kmalloc(size, gfp)		kmalloc_node(size, gfp, NUMA_NO_NODE)
#define kzalloc(size, gfp)		kzalloc_node(size, gfp, NUMA_NO_NODE)
#define kcalloc(count, size, gfp)	kcalloc_node(count, size, gfp, NUMA_NO_NODE)
#define kfree(memory)	kfree(rig_freeing(RIG_SITE(CHECK, "kfree"), memory))
#define kvfree(memory)	kvfree(rig_freeing(RIG_SITE(CHECK, "kfree"), memory))

#define register_sysctl(path, table) \
	RIG_WRAP(RESOURCE, register_sysctl, path, table, ARRAY_SIZE(table))
#define ib_register_client(client) \
	RIG_WRAP(RESOURCE, ib_register_client, client, THIS_MODULE)

#define ib_dma_mapping_error(...)	rig_ib_dma_mapping_error(__VA_ARGS__)
#define ib_dma_unmap_single(...)	RIG_WRAP(CHECK, ib_dma_unmap, __VA_ARGS__, false)
#define ib_dma_unmap_page(...)		RIG_WRAP(CHECK, ib_dma_unmap, __VA_ARGS__, true)
#define ib_dma_sync_single_for_cpu(...)	RIG_WRAP(CHECK, ib_dma_sync, __VA_ARGS__, true)
#define ib_dma_sync_single_for_device(...) \
	RIG_WRAP(CHECK, ib_dma_sync, __VA_ARGS__, false)

#define alloc_page(...)			RIG_WRAP(MEMORY, alloc_page, __VA_ARGS__)
#define kstrdup(...)			RIG_WRAP(MEMORY, kstrdup, __VA_ARGS__)
#define sg_alloc_table_chained(...)	RIG_WRAP(MEMORY, sg_alloc_table_chained, __VA_ARGS__)
#define xprt_alloc(...)			RIG_WRAP(MEMORY, xprt_alloc, __VA_ARGS__)

#define ib_dma_map_page(...)		RIG_WRAP(MAPPING, ib_dma_map_page, __VA_ARGS__)
#define ib_dma_map_sg(...)		RIG_WRAP(MAPPING, ib_dma_map_sg, __VA_ARGS__)
#define ib_dma_map_single(...)		RIG_WRAP(MAPPING, ib_dma_map_single, __VA_ARGS__)
#define ib_map_mr_sg(...)		RIG_WRAP(MAPPING, ib_map_mr_sg, __VA_ARGS__)
#define rdma_rw_ctx_init(...)		RIG_WRAP(MAPPING, rdma_rw_ctx_init, __VA_ARGS__)

#define alloc_workqueue(...)		RIG_WRAP(RESOURCE, alloc_workqueue, __VA_ARGS__)
#define ib_alloc_cq_any(...)		RIG_WRAP(RESOURCE, ib_alloc_cq_any, __VA_ARGS__)
#define ib_alloc_mr(...)		RIG_WRAP(RESOURCE, ib_alloc_mr, __VA_ARGS__)
#define ib_alloc_pd(...)		RIG_WRAP(RESOURCE, ib_alloc_pd, __VA_ARGS__)
#define percpu_counter_init(...)	RIG_WRAP(RESOURCE, percpu_counter_init, __VA_ARGS__)
#define rdma_create_qp(...)		RIG_WRAP(RESOURCE, rdma_create_qp, __VA_ARGS__)
#define xa_alloc(...)			RIG_WRAP(RESOURCE, xa_alloc, __VA_ARGS__)
#define xprt_register_transport(...)	RIG_WRAP(RESOURCE, xprt_register_transport, __VA_ARGS__)

#define rdma_accept(...)		RIG_WRAP(CM, rdma_accept, __VA_ARGS__)
#define rdma_bind_addr(...)		RIG_WRAP(CM, rdma_bind_addr, __VA_ARGS__)
#define rdma_connect(...)		RIG_WRAP(CM, rdma_connect, __VA_ARGS__)
#define rdma_create_id(...)		RIG_WRAP(CM, rdma_create_id, __VA_ARGS__)
#define rdma_listen(...)		RIG_WRAP(CM, rdma_listen, __VA_ARGS__)
#define rdma_resolve_addr(...)		RIG_WRAP(CM, rdma_resolve_addr, __VA_ARGS__)
#define rdma_resolve_route(...)		RIG_WRAP(CM, rdma_resolve_route, __VA_ARGS__)
#define rdma_set_afonly(...)		RIG_WRAP(CM, rdma_set_afonly, __VA_ARGS__)

#define ib_post_recv(...)		RIG_WRAP(POST, ib_post_recv, __VA_ARGS__)
#define ib_post_send(...)		RIG_WRAP(POST, ib_post_send, __VA_ARGS__)

#define xdr_buf_subsegment(...)		RIG_WRAP(XDR, xdr_buf_subsegment, __VA_ARGS__)
#define xdr_reserve_space(...)		RIG_WRAP(XDR, xdr_reserve_space, __VA_ARGS__)
#define xdr_stream_encode_u32(...)	RIG_WRAP(XDR, xdr_stream_encode_u32, __VA_ARGS__)
#define xdr_stream_encode_item_absent(xdr)	xdr_stream_encode_u32(xdr, 0)
#define xdr_stream_encode_item_present(xdr)	xdr_stream_encode_u32(xdr, 1)

#define ib_dealloc_pd(...)		RIG_WRAP(RELEASE, ib_dealloc_pd, __VA_ARGS__)
#define ib_dereg_mr(...)		RIG_WRAP(RELEASE, ib_dereg_mr, __VA_ARGS__)
#define ib_destroy_qp(...)		RIG_WRAP(RELEASE, ib_destroy_qp, __VA_ARGS__)
#define ib_free_cq(...)			RIG_WRAP(RELEASE, ib_free_cq, __VA_ARGS__)
#define rdma_destroy_id(...)		RIG_WRAP(RELEASE, rdma_destroy_id, __VA_ARGS__)
#define rdma_destroy_qp(...)		RIG_WRAP(RELEASE, rdma_destroy_qp, __VA_ARGS__)
#define xa_erase(...)			RIG_WRAP(RELEASE, xa_erase, __VA_ARGS__)

#define destroy_workqueue(...)		RIG_WRAP(CHECK, destroy_workqueue, __VA_ARGS__)
#define flush_workqueue(...)		RIG_WRAP(CHECK, flush_workqueue, __VA_ARGS__)
#define ib_dma_unmap_sg(...)		RIG_WRAP(CHECK, ib_dma_unmap_sg, __VA_ARGS__)
#define ib_unregister_client(...)	RIG_WRAP(CHECK, ib_unregister_client, __VA_ARGS__)
#define percpu_counter_destroy(...)	RIG_WRAP(CHECK, percpu_counter_destroy, __VA_ARGS__)
#define rdma_rw_ctx_destroy(...)	RIG_WRAP(CHECK, rdma_rw_ctx_destroy, __VA_ARGS__)
#define rdma_rw_ctx_wrs(...)		RIG_WRAP(CHECK, rdma_rw_ctx_wrs, __VA_ARGS__)
#define refcount_dec_and_test(...)	RIG_WRAP(CHECK, refcount_dec_and_test, __VA_ARGS__)
#define sg_free_table_chained(...)	RIG_WRAP(CHECK, sg_free_table_chained, __VA_ARGS__)
#define svc_xprt_init(...)		RIG_WRAP(CHECK, svc_xprt_init, __VA_ARGS__)
#define unregister_sysctl_table(...)	RIG_WRAP(CHECK, unregister_sysctl_table, __VA_ARGS__)
#define xa_destroy(...)			RIG_WRAP(CHECK, xa_destroy, __VA_ARGS__)
#define xa_init_flags(...)		RIG_WRAP(CHECK, xa_init_flags, __VA_ARGS__)
#define xprt_complete_rqst(...)		RIG_WRAP(CHECK, xprt_complete_rqst, __VA_ARGS__)
#define xprt_free(...)			RIG_WRAP(CHECK, xprt_free, __VA_ARGS__)
#define xprt_unlock_connect(...)	RIG_WRAP(CHECK, xprt_unlock_connect, __VA_ARGS__)
#define xprt_wake_pending_tasks(...)	RIG_WRAP(CHECK, xprt_wake_pending_tasks, __VA_ARGS__)
#define xprt_unregister_transport(...)	RIG_WRAP(CHECK, xprt_unregister_transport, __VA_ARGS__)

/* Where a task goes to sleep, or a reference is taken: windows for a race */
#define __module_get(...)		RIG_BEFORE(__module_get, __VA_ARGS__)
#define xprt_add_backlog(...)		RIG_BEFORE(xprt_add_backlog, __VA_ARGS__)
#define xprt_add_backlog_noncongested(...) \
	RIG_BEFORE(xprt_add_backlog_noncongested, __VA_ARGS__)
#define xprt_wait_for_buffer_space(...) \
	RIG_BEFORE(xprt_wait_for_buffer_space, __VA_ARGS__)

#endif /* RIG_HOOKS_H */
