/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the rig share. rig_lock guards all of it. */

#ifndef RIG_H
#define RIG_H

#include <linux/hashtable.h>
#include <linux/interval_tree.h>
#include <linux/seq_file.h>

#include "wrappers.h"

/* Long enough for a guest that is emulated on a busy host */
#define RIG_PATIENCE	(30 * HZ)

extern spinlock_t rig_lock;

/* points.c: the places where something can be made to happen */

enum rig_side { RIG_CLIENT, RIG_SERVER, RIG_COMMON };

enum rig_effect {
	RIG_PASS,
	RIG_FAIL,
	RIG_PERSIST,
	RIG_OVERFLOW,
	RIG_PARTIAL,
	RIG_BREAK,
	RIG_LATE,
	RIG_SLOW,
	RIG_UNPLUG,
	RIG_MOVE,
};

struct rig_site {
	struct hlist_node	node;
	char			name[96];	/* side:function:call */
	u32			hash;
	enum rig_side		side;
	enum rig_kind		kind;
	u32			reached;	/* since the last rule fired */
	u32			longest_chain;
	u32			left;		/* objects, during an audit */
};

extern u32 rig_fired, rig_variant;

struct rig_site *rig_site_on(enum rig_side side, const char *function,
			     const char *call, enum rig_kind kind);
enum rig_effect rig_reach(struct rig_site *site);
void rig_leave(enum rig_effect effect);
int rig_arm(char *text);
void rig_show_points(struct seq_file *file);

/* ledger.c: all that the transport holds */

/* Where an object's last work request stands in a queue */
struct rig_use {
	const struct ib_qp	*qp;
	u64			serial;
	bool			receive;
};

enum rig_type {
	RIG_ALLOCATION,
	RIG_TABLE,
	RIG_ENTRY,
	RIG_PAGE,
	RIG_ID,
	RIG_SERVICE,	/* lasts as long as the module or a device */
	/* The rest belong to a device. */
	RIG_VERBS,
	RIG_MR,
	RIG_BUFFER,
	RIG_LIST,
	RIG_TRANSFER,
};

struct rig_object {
	struct hlist_node	node;
	enum rig_type		type;
	const void		*key;
	struct rig_site		*site;
	const struct ib_device	*device;
	size_t			size;		/* bytes, or entries of a list */
	enum dma_data_direction	direction;
	struct rig_use		use;
	union {
		const struct kref *references;	/* RIG_ALLOCATION */
		int merged_size;		/* RIG_LIST */
		struct {
			struct interval_tree_node	range;
			bool				page;
			bool				needs_sync;
		} buffer;
		struct {
			struct hlist_node		node;
			const struct ib_send_wr		*first;
			const struct scatterlist	*sg;
		} transfer;
		struct {
			struct list_head		registered;
			const struct scatterlist	*sg;
			u32				rkey;
			__be32				xid;
			bool				has_xid;
		} mr;
		struct {
			rdma_cm_event_handler		handler;
			void				*context;
			bool				listening;
			bool				established;
			bool				deaf;
			bool				dying;
		} id;
	};
};

extern u32 rig_bugs;
extern u32 rig_most_held;

__printf(2, 3) void rig_bug(const struct rig_site *site, const char *format, ...);
void rig_forget_bugs(void);
struct rig_object *rig_record(struct rig_site *site, enum rig_type type,
			      const void *key, const struct ib_device *device);
struct rig_object *rig_find(enum rig_type type, const void *key);
struct rig_object *rig_find_listener(const void *context);
void rig_strike(struct rig_object *object);
void rig_acquired(struct rig_site *site, enum rig_type type, const void *key,
		  const struct ib_device *device);
bool rig_released(struct rig_site *site, enum rig_type type, const void *key);
void rig_audit_device(const struct ib_device *device);
int rig_audit(const char *scope);

/* memory.c */

extern bool rig_watch_pages;

void rig_hold_page(struct rig_site *site, struct page *page);
bool rig_return_page(const struct rig_object *object);

/* services.c */

extern bool rig_lenient;
extern struct task_struct *rig_publisher;

/* dma.c */

void rig_dma_detach(struct rig_object *object);
void rig_check_unmapped(struct rig_site *site, const void *memory, size_t size);
void rig_use_buffer(struct rig_site *site, const struct ib_sge *sge,
		    const struct rig_use *use);
void rig_use_transfer(const struct ib_send_wr *wr, const struct rig_use *use);
void rig_buffer_filled(u64 address);

/* regions.c */

void rig_mr_registered(struct rig_site *site, const struct ib_send_wr *wr,
		       const struct rig_use *use);
void rig_mr_invalidated(const struct ib_qp *qp, u32 rkey);
void rig_check_fenced(struct rig_site *site, const struct scatterlist *sg);

/* adapter.c: the adapter that every device pretends to be. 0 is no limit. */

struct rig_adapter {
	u32	send_sges;
	u32	granted_sges;
	u32	read_sges;
	u32	read_sges_without_mr;
	u32	no_read_fallback;
	u32	read_depth;
	u32	mr_pages;
	u32	no_fast_registration;
	u32	page_sizes;
	u32	queue_depth;
	u32	inline_reported;
	u32	inline_accepted;
	u32	iommu;
	u32	send_delay_ms;
};

extern struct rig_adapter rig_adapter;

const struct ib_device_ops *rig_real(const struct ib_device *device);
int rig_set_adapter(char *text);
int rig_adapter_init(void);

/* queues.c: work queues as hardware keeps them */

struct rig_slot {
	u64			id;
	u64			serial;
	u64			detail;		/* a buffer, or a key */
	enum ib_wr_opcode	opcode;
	bool			signalled;
};

struct rig_queue {
	struct rig_slot	*slots;
	u32		depth;
	u32		sges;
	u64		posted;
	u64		retired;
	struct rig_site	*late_poster;	/* behind the last drain */
	bool		draining;
	bool		failed;
};

struct rig_qp {
	struct hlist_node	node;
	struct ib_qp		*qp;
	spinlock_t		post_lock;	/* taken before rig_lock */
	struct rig_queue	send;
	struct rig_queue	receive;
	/* Set if the QP is the transport's */
	struct rig_site		*site;
	struct rdma_cm_id	*id;
};

int rig_qp_create(struct ib_qp *qp, const struct ib_qp_cap *cap);
void rig_qp_destroy(const struct ib_qp *qp);
struct rig_qp *rig_qp_find(const struct ib_qp *qp);
struct rig_qp *rig_qp_get(const struct ib_qp *qp);
struct rig_qp *rig_qp_of_pd(const struct ib_pd *pd);
bool rig_in_use(const struct rig_use *use);
int rig_queue_sends(struct rig_site *site, struct ib_qp *qp,
		    const struct ib_send_wr *wr, const struct ib_send_wr **bad,
		    u32 most);
int rig_queue_receives(struct rig_site *site, struct ib_qp *qp,
		       const struct ib_recv_wr *wr,
		       const struct ib_recv_wr **bad, u32 most);
int rig_poll_cq(struct ib_cq *cq, int most, struct ib_wc *wc);

/* verbs.c */

void rig_hang_up(struct rig_qp *qp, bool send);
void rig_completing(struct rig_qp *qp, struct rig_queue *queue, struct ib_wc *wc);

/* cm.c */

int rig_move_listener(void);

/* coverage.c: left out if the kernel has gcov of its own */

#ifdef CONFIG_GCOV_KERNEL
static inline int rig_coverage_init(struct dentry *parent) { return 0; }
static inline int rig_save_coverage(void) { return 0; }
#else
int rig_coverage_init(struct dentry *parent);
int rig_save_coverage(void);

struct gcc_unit;

void __gcov_init(struct gcc_unit *unit);
void __gcov_exit(void);
void __gcov_merge_add(u64 *counters, u32 count);
#endif

/* removal.c */

void rig_unplug(unsigned long patience);
bool rig_is_unplugged(void);
bool rig_await_replug(unsigned long patience);
void rig_note_other_users(void);
int rig_module_users(void);

#endif /* RIG_H */
