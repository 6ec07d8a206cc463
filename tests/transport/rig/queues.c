// SPDX-License-Identifier: GPL-2.0
/*
 * Work queues as an adapter keeps them: no deeper than was asked for, and with
 * an entry free again only when its completion, or a later one, has been polled.
 * A software provider rounds up, and frees an entry as soon as it is done.
 */

#include <linux/delay.h>

#include "rig.h"

static DEFINE_HASHTABLE(rig_qps, 6);

/* Numbers every work request, so that a use outlives its QP harmlessly */
static u64 rig_serial;

static int rig_queue_init(struct rig_queue *queue, u32 depth, u32 sges)
{
	queue->depth = depth;
	queue->sges = sges;
	/* With one to spare for a drain */
	queue->slots = kvcalloc(depth + 1, sizeof(*queue->slots), GFP_KERNEL);
	return queue->slots ? 0 : -ENOMEM;
}

static void rig_qp_free(struct rig_qp *qp)
{
	kvfree(qp->send.slots);
	kvfree(qp->receive.slots);
	kfree(qp);
}

int rig_qp_create(struct ib_qp *real, const struct ib_qp_cap *cap)
{
	struct rig_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);

	if (!qp)
		return -ENOMEM;
	if (rig_queue_init(&qp->send, cap->max_send_wr, cap->max_send_sge) ||
	    rig_queue_init(&qp->receive, cap->max_recv_wr, cap->max_recv_sge)) {
		rig_qp_free(qp);
		return -ENOMEM;
	}
	qp->qp = real;
	spin_lock_init(&qp->post_lock);

	guard(spinlock_irqsave)(&rig_lock);
	hash_add(rig_qps, &qp->node, (unsigned long)real);
	return 0;
}

/* Context: rig_lock is held. @real need not exist any more. */
struct rig_qp *rig_qp_find(const struct ib_qp *real)
{
	struct rig_qp *qp;

	hash_for_each_possible(rig_qps, qp, node, (unsigned long)real)
		if (qp->qp == real)
			return qp;
	return NULL;
}

/* For a caller that keeps the QP alive */
struct rig_qp *rig_qp_get(const struct ib_qp *real)
{
	guard(spinlock_irqsave)(&rig_lock);
	return rig_qp_find(real);
}

struct rig_qp *rig_qp_of_pd(const struct ib_pd *pd)
{
	struct rig_qp *qp;
	int bucket;

	guard(spinlock_irqsave)(&rig_lock);
	hash_for_each(rig_qps, bucket, qp, node)
		if (qp->qp->pd == pd)
			return qp;
	return NULL;
}

static void rig_check_drained(const struct rig_queue *queue)
{
	if (queue->late_poster)
		rig_bug(queue->late_poster, "posts behind the last drain of its queue");
}

void rig_qp_destroy(const struct ib_qp *real)
{
	struct rig_qp *qp;

	scoped_guard(spinlock_irqsave, &rig_lock) {
		qp = rig_qp_find(real);
		if (!qp)
			return;
		rig_check_drained(&qp->send);
		rig_check_drained(&qp->receive);
		if (qp->site && (qp->send.posted != qp->send.retired ||
				 qp->receive.posted != qp->receive.retired))
			rig_bug(qp->site, "destroyed with work still queued");
		hash_del(&qp->node);
	}
	rig_qp_free(qp);
}

static struct rig_slot *rig_slot(const struct rig_queue *queue, u64 index)
{
	return &queue->slots[index % (queue->depth + 1)];
}

/* Context: rig_lock is held. */
bool rig_in_use(const struct rig_use *use)
{
	const struct rig_qp *qp = use->qp ? rig_qp_find(use->qp) : NULL;
	const struct rig_queue *queue;

	if (!qp)
		return false;
	queue = use->receive ? &qp->receive : &qp->send;
	return queue->posted != queue->retired &&
	       rig_slot(queue, queue->retired)->serial <= use->serial;
}

/* A @site of NULL is not the transport's, and is refused without a complaint. */
static struct rig_slot *rig_take_slot(struct rig_site *site,
				      struct rig_queue *queue, u64 id, u32 sges,
				      bool drain)
{
	struct rig_slot *slot;

	if (sges > queue->sges) {
		if (site)
			rig_bug(site, "posts %u SGEs to a queue that takes %u",
				sges, queue->sges);
		return ERR_PTR(-EINVAL);
	}
	if (queue->posted - queue->retired >= queue->depth + drain) {
		if (site)
			rig_bug(site, "overflows a queue of %u entries",
				queue->depth);
		return ERR_PTR(-ENOMEM);
	}

	if (drain)
		queue->late_poster = NULL;
	else if (site && queue->draining)
		queue->late_poster = site;
	queue->draining |= drain;
	slot = rig_slot(queue, queue->posted++);
	*slot = (struct rig_slot) { .id = id, .serial = ++rig_serial };
	return slot;
}

static bool rig_inline_fits(const struct ib_send_wr *wr)
{
	u32 bytes = 0;
	int i;

	if (!(wr->send_flags & IB_SEND_INLINE) || !rig_adapter.inline_accepted)
		return true;
	for (i = 0; i < wr->num_sge; i++)
		bytes += wr->sg_list[i].length;
	return bytes <= rig_adapter.inline_accepted;
}

static void rig_check_send(struct rig_site *site, const struct ib_send_wr *wr,
			   const struct rig_use *use)
{
	int i;

	rig_use_transfer(wr, use);
	if (wr->opcode == IB_WR_REG_MR)
		rig_mr_registered(site, wr, use);
	if (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_INV)
		for (i = 0; i < wr->num_sge; i++)
			rig_use_buffer(site, &wr->sg_list[i], use);
}

static int rig_admit_send(struct rig_site *site, struct rig_qp *qp,
			  const struct ib_send_wr *wr)
{
	/* ib_drain_sq() posts an empty Write, which the transport never does. */
	bool drain = !site && wr->opcode == IB_WR_RDMA_WRITE && !wr->num_sge;
	struct rig_use use = { .qp = qp->qp };
	struct rig_slot *slot;

	if (!rig_inline_fits(wr))
		return -ENOMEM;

	guard(spinlock_irqsave)(&rig_lock);
	slot = rig_take_slot(site, &qp->send, wr->wr_id, wr->num_sge, drain);
	if (IS_ERR(slot))
		return PTR_ERR(slot);
	slot->opcode = wr->opcode;
	slot->signalled = wr->send_flags & IB_SEND_SIGNALED;
	slot->detail = wr->ex.invalidate_rkey;
	use.serial = slot->serial;
	if (site)
		rig_check_send(site, wr, &use);
	return 0;
}

static int rig_admit_receive(struct rig_site *site, struct rig_qp *qp,
			     const struct ib_recv_wr *wr)
{
	struct rig_use use = { .qp = qp->qp, .receive = true };
	struct rig_queue *queue = &qp->receive;
	struct rig_slot *slot;
	int i;

	guard(spinlock_irqsave)(&rig_lock);
	slot = rig_take_slot(site, queue, wr->wr_id, wr->num_sge,
			     !site && !wr->num_sge);
	if (IS_ERR(slot))
		return PTR_ERR(slot);
	slot->signalled = true;
	if (!site)
		return 0;

	if (queue->posted - queue->retired == queue->depth)
		rig_bug(site, "leaves no entry for the drain of its queue");
	use.serial = slot->serial;
	for (i = 0; i < wr->num_sge; i++) {
		slot->detail = wr->sg_list[i].addr;
		rig_use_buffer(site, &wr->sg_list[i], &use);
	}
	return 0;
}

static void rig_take_back(struct rig_queue *queue)
{
	guard(spinlock_irqsave)(&rig_lock);
	queue->posted--;
}

/*
 * Post up to @most work requests of a chain, and as many as the queue admits.
 * The chain is cut for the provider and mended afterwards; post_lock holds back
 * the completions that could free it in between.
 */
#define RIG_DEFINE_POST(name, type, queue, admit, post)			\
int name(struct rig_site *site, struct ib_qp *real, const type *first,	\
	 const type **bad, u32 most)					\
{									\
	struct rig_qp *qp = rig_qp_get(real);				\
	const type *wr, *rest;						\
	int refusal = 0, ret = 0;					\
	type *last = NULL;						\
									\
	if (!qp)							\
		return rig_real(real->device)->post(real, first, bad);	\
									\
	guard(spinlock_irqsave)(&qp->post_lock);			\
	for (rest = first; rest; rest = rest->next) {			\
		refusal = most-- ? admit(site, qp, rest) : -ENOMEM;	\
		if (refusal)						\
			break;						\
		last = (type *)rest;					\
	}								\
	if (last) {							\
		last->next = NULL;					\
		ret = rig_real(real->device)->post(real, first, bad);	\
		for (wr = ret ? *bad : NULL; wr; wr = wr->next)		\
			rig_take_back(&qp->queue);			\
		last->next = (type *)rest;				\
	}								\
	if (!ret && refusal)						\
		*bad = rest;						\
	return ret ?: refusal;						\
}

RIG_DEFINE_POST(rig_queue_sends, struct ib_send_wr, send, rig_admit_send,
		post_send)
RIG_DEFINE_POST(rig_queue_receives, struct ib_recv_wr, receive,
		rig_admit_receive, post_recv)

static struct rig_queue *rig_queue_of(struct rig_qp *qp, const struct ib_cq *cq,
				      const struct ib_wc *wc)
{
	struct rig_queue *receive = &qp->receive;

	if (cq != qp->qp->send_cq)
		return receive;
	if (cq == qp->qp->recv_cq && receive->posted != receive->retired &&
	    rig_slot(receive, receive->retired)->id == wc->wr_id)
		return receive;
	return &qp->send;
}

static void rig_note_success(struct rig_qp *qp, const struct rig_queue *queue,
			     const struct rig_slot *slot, const struct ib_wc *wc)
{
	if (queue == &qp->send) {
		if (slot->opcode == IB_WR_LOCAL_INV)
			rig_mr_invalidated(qp->qp, slot->detail);
		return;
	}
	rig_buffer_filled(slot->detail);
	if (wc->wc_flags & IB_WC_WITH_INVALIDATE)
		rig_mr_invalidated(qp->qp, wc->ex.invalidate_rkey);
}

/* An unsignalled work request has a completion only if it fails. */
static void rig_retire(struct rig_qp *qp, struct rig_queue *queue,
		       const struct ib_wc *wc, bool provider_failed)
{
	u64 last;

	guard(spinlock_irqsave)(&qp->post_lock);
	guard(spinlock)(&rig_lock);
	for (last = queue->retired; last != queue->posted; last++)
		if (rig_slot(queue, last)->id == wc->wr_id &&
		    (rig_slot(queue, last)->signalled || provider_failed))
			break;
	if (last == queue->posted)
		return;

	for (; queue->retired <= last; queue->retired++)
		if (qp->site && wc->status == IB_WC_SUCCESS)
			rig_note_success(qp, queue,
					 rig_slot(queue, queue->retired), wc);
}

int rig_poll_cq(struct ib_cq *cq, int most, struct ib_wc *wcs)
{
	int i, count = rig_real(cq->device)->poll_cq(cq, most, wcs);

	for (i = 0; i < count; i++) {
		bool provider_failed = wcs[i].status != IB_WC_SUCCESS;
		struct rig_qp *qp = rig_qp_get(wcs[i].qp);
		struct rig_queue *queue;

		if (!qp)
			continue;
		queue = rig_queue_of(qp, cq, &wcs[i]);
		if (qp->site && queue == &qp->send && !i && preemptible() &&
		    rig_adapter.send_delay_ms)
			msleep(rig_adapter.send_delay_ms);
		if (qp->site && !provider_failed)
			rig_completing(qp, queue, &wcs[i]);
		rig_retire(qp, queue, &wcs[i], provider_failed);
	}
	return count;
}
