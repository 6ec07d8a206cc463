/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the rig exports to the instrumented transport. Each rig_NAME() stands in
 * for the kernel's NAME(), and takes the site of the call before its arguments.
 */

#ifndef RIG_WRAPPERS_H
#define RIG_WRAPPERS_H

#include <linux/module.h>
#include <linux/percpu_counter.h>
#include <linux/slab.h>
#include <linux/sunrpc/svc_xprt.h>
#include <linux/sunrpc/xprt.h>
#include <linux/sysctl.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <rdma/rw.h>

/* The kinds up to RIG_POST are calls that can fail. */
enum rig_kind {
	RIG_MEMORY,
	RIG_MAPPING,
	RIG_RESOURCE,
	RIG_CM,
	RIG_POST,
	RIG_XDR,
	RIG_COMPLETION,
	RIG_EVENT,
	RIG_WAIT,
	RIG_RELEASE,
	RIG_CHECK,
};

struct rig_site;

struct rig_site *rig_site(struct rig_site **found, const char *file,
			  const char *function, const char *call,
			  enum rig_kind kind);
void rig_pause(struct rig_site *site);

bool rig_allocation_fails(struct rig_site *site, gfp_t gfp);
void *rig_allocated(struct rig_site *site, void *memory, size_t size);
const void *rig_freeing(struct rig_site *site, const void *memory);
char *rig_kstrdup(struct rig_site *site, const char *text, gfp_t gfp);
struct page *rig_alloc_page(struct rig_site *site, gfp_t gfp);
int rig_sg_alloc_table_chained(struct rig_site *site, struct sg_table *table,
			       int nents, struct scatterlist *first,
			       unsigned int first_nents);
void rig_sg_free_table_chained(struct rig_site *site, struct sg_table *table,
			       unsigned int first_nents);
struct rpc_xprt *rig_xprt_alloc(struct rig_site *site, struct net *net,
				size_t size, unsigned int prealloc,
				unsigned int most);
void rig_xprt_free(struct rig_site *site, struct rpc_xprt *xprt);
void rig_svc_xprt_init(struct rig_site *site, struct net *net,
		       struct svc_xprt_class *class, struct svc_xprt *xprt,
		       struct svc_serv *serv);

void rig_xa_init_flags(struct rig_site *site, struct xarray *xa, gfp_t flags);
void rig_xa_destroy(struct rig_site *site, struct xarray *xa);
int rig_xa_alloc(struct rig_site *site, struct xarray *xa, u32 *index,
		 void *entry, struct xa_limit limit, gfp_t gfp);
bool rig_refcount_dec_and_test(struct rig_site *site, refcount_t *count);
void *rig_xa_erase(struct rig_site *site, struct xarray *xa,
		   unsigned long index);
int rig_percpu_counter_init(struct rig_site *site,
			    struct percpu_counter *counter, s64 value, gfp_t gfp);
void rig_percpu_counter_destroy(struct rig_site *site,
				struct percpu_counter *counter);
struct workqueue_struct *rig_alloc_workqueue(struct rig_site *site,
					     const char *name,
					     unsigned int flags, int most);
void rig_flush_workqueue(struct rig_site *site, struct workqueue_struct *queue);
void rig_destroy_workqueue(struct rig_site *site,
			   struct workqueue_struct *queue);
struct ctl_table_header *rig_register_sysctl(struct rig_site *site,
					     const char *path,
					     const struct ctl_table *table,
					     size_t size);
void rig_unregister_sysctl_table(struct rig_site *site,
				 struct ctl_table_header *header);
int rig_xprt_register_transport(struct rig_site *site, struct xprt_class *class);
int rig_xprt_unregister_transport(struct rig_site *site,
				  struct xprt_class *class);
void rig_xprt_unlock_connect(struct rig_site *site, struct rpc_xprt *xprt,
			     void *cookie);
void rig_xprt_wake_pending_tasks(struct rig_site *site, struct rpc_xprt *xprt,
				 int status);
int rig_ib_register_client(struct rig_site *site, struct ib_client *client,
			   struct module *owner);
void rig_ib_unregister_client(struct rig_site *site, struct ib_client *client);

u64 rig_ib_dma_map_single(struct rig_site *site, struct ib_device *device,
			  void *memory, size_t size,
			  enum dma_data_direction direction);
u64 rig_ib_dma_map_page(struct rig_site *site, struct ib_device *device,
			struct page *page, unsigned long offset, size_t size,
			enum dma_data_direction direction);
void rig_ib_dma_unmap(struct rig_site *site, struct ib_device *device,
		      u64 address, size_t size,
		      enum dma_data_direction direction, bool page);
void rig_ib_dma_sync(struct rig_site *site, struct ib_device *device,
		     u64 address, size_t size, enum dma_data_direction direction,
		     bool for_cpu);
int rig_ib_dma_mapping_error(struct ib_device *device, u64 address);
int rig_ib_dma_map_sg(struct rig_site *site, struct ib_device *device,
		      struct scatterlist *sg, int nents,
		      enum dma_data_direction direction);
void rig_ib_dma_unmap_sg(struct rig_site *site, struct ib_device *device,
			 struct scatterlist *sg, int nents,
			 enum dma_data_direction direction);
int rig_rdma_rw_ctx_init(struct rig_site *site, struct rdma_rw_ctx *ctx,
			 struct ib_qp *qp, u32 port, struct scatterlist *sg,
			 u32 nents, u32 offset, u64 remote, u32 rkey,
			 enum dma_data_direction direction);
struct ib_send_wr *rig_rdma_rw_ctx_wrs(struct rig_site *site,
				       struct rdma_rw_ctx *ctx,
				       struct ib_qp *qp, u32 port,
				       struct ib_cqe *cqe,
				       struct ib_send_wr *chain);
void rig_rdma_rw_ctx_destroy(struct rig_site *site, struct rdma_rw_ctx *ctx,
			     struct ib_qp *qp, u32 port, struct scatterlist *sg,
			     u32 nents, enum dma_data_direction direction);

struct ib_mr *rig_ib_alloc_mr(struct rig_site *site, struct ib_pd *pd,
			      enum ib_mr_type type, u32 pages);
int rig_ib_map_mr_sg(struct rig_site *site, struct ib_mr *mr,
		     struct scatterlist *sg, int nents, unsigned int *offset,
		     unsigned int page_size);
int rig_ib_dereg_mr(struct rig_site *site, struct ib_mr *mr);
void rig_xprt_complete_rqst(struct rig_site *site, struct rpc_task *task,
			    int copied);

__be32 *rig_xdr_reserve_space(struct rig_site *site, struct xdr_stream *xdr,
			      size_t bytes);
ssize_t rig_xdr_stream_encode_u32(struct rig_site *site, struct xdr_stream *xdr,
				  u32 word);
int rig_xdr_buf_subsegment(struct rig_site *site, const struct xdr_buf *whole,
			   struct xdr_buf *part, unsigned int start,
			   unsigned int length);

struct ib_pd *rig_ib_alloc_pd(struct rig_site *site, struct ib_device *device,
			      unsigned int flags);
void rig_ib_dealloc_pd(struct rig_site *site, struct ib_pd *pd);
struct ib_cq *rig_ib_alloc_cq_any(struct rig_site *site,
				  struct ib_device *device, void *context,
				  int entries, enum ib_poll_context poll);
void rig_ib_free_cq(struct rig_site *site, struct ib_cq *cq);
int rig_rdma_create_qp(struct rig_site *site, struct rdma_cm_id *id,
		       struct ib_pd *pd, struct ib_qp_init_attr *attr);
void rig_rdma_destroy_qp(struct rig_site *site, struct rdma_cm_id *id);
int rig_ib_destroy_qp(struct rig_site *site, struct ib_qp *qp);
int rig_ib_post_send(struct rig_site *site, struct ib_qp *qp,
		     const struct ib_send_wr *wr, const struct ib_send_wr **bad);
int rig_ib_post_recv(struct rig_site *site, struct ib_qp *qp,
		     const struct ib_recv_wr *wr, const struct ib_recv_wr **bad);

struct rdma_cm_id *rig_rdma_create_id(struct rig_site *site, struct net *net,
				      rdma_cm_event_handler handler,
				      void *context,
				      enum rdma_ucm_port_space space,
				      enum ib_qp_type type);
void rig_rdma_destroy_id(struct rig_site *site, struct rdma_cm_id *id);
int rig_rdma_set_afonly(struct rig_site *site, struct rdma_cm_id *id, int only);
int rig_rdma_bind_addr(struct rig_site *site, struct rdma_cm_id *id,
		       struct sockaddr *address);
int rig_rdma_listen(struct rig_site *site, struct rdma_cm_id *id, int backlog);
int rig_rdma_accept(struct rig_site *site, struct rdma_cm_id *id,
		    struct rdma_conn_param *param);
int rig_rdma_resolve_addr(struct rig_site *site, struct rdma_cm_id *id,
			  struct sockaddr *source, const struct sockaddr *target,
			  unsigned long timeout_ms);
int rig_rdma_resolve_route(struct rig_site *site, struct rdma_cm_id *id,
			   unsigned long timeout_ms);
int rig_rdma_connect(struct rig_site *site, struct rdma_cm_id *id,
		     struct rdma_conn_param *param);

#endif /* RIG_WRAPPERS_H */
