// SPDX-License-Identifier: GPL-2.0
/* The connection manager's calls, and the events that it delivers. */

#include <linux/delay.h>
#include <rdma/ib_cm.h>

#include "rig.h"

/* The ways in which a connection fails to come about, by variant */
static const struct {
	enum rdma_cm_event_type	event;
	int			status;
} rig_refusals[] = {
	{ RDMA_CM_EVENT_CONNECT_ERROR,	-EINVAL },
	{ RDMA_CM_EVENT_UNREACHABLE,	-ETIMEDOUT },
	{ RDMA_CM_EVENT_REJECTED,	IB_CM_REJ_CONSUMER_DEFINED },
	{ RDMA_CM_EVENT_REJECTED,	IB_CM_REJ_STALE_CONN },
};

static const char *const rig_event_names[] = {
	[RDMA_CM_EVENT_ADDR_RESOLVED]	= "address",
	[RDMA_CM_EVENT_ROUTE_RESOLVED]	= "route",
	[RDMA_CM_EVENT_ESTABLISHED]	= "established",
};

/* The task that is telling a listener of a new address */
static struct task_struct *rig_relistener;

static struct rig_object *rig_record_id(struct rig_site *site,
					struct rdma_cm_id *id,
					rdma_cm_event_handler handler)
{
	struct rig_object *object = rig_record(site, RIG_ID, id, NULL);

	if (object) {
		object->id.handler = handler;
		object->id.context = id->context;
	}
	return object;
}

/* A request comes with a new identifier, which takes after its listener. */
static struct rig_object *rig_id_of_event(struct rdma_cm_id *id,
					  const struct rdma_cm_event *event)
{
	const struct rig_object *listener;

	guard(spinlock_irqsave)(&rig_lock);
	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return rig_find(RIG_ID, id);
	listener = rig_find_listener(id->context);
	if (!listener || rig_is_unplugged())
		return NULL;
	return rig_record_id(listener->site, id, listener->id.handler);
}

static int rig_deliver(const struct rig_object *object, struct rdma_cm_id *id,
		       enum rdma_cm_event_type type, int status)
{
	struct rdma_cm_event event = { .event = type, .status = status };

	return object->id.handler(id, &event);
}

/* A server can hear of the end of a connection but not of its start. */
static void rig_abandon(struct rig_object *object, struct rdma_cm_id *id)
{
	object->id.deaf = object->site->side == RIG_CLIENT;
	rdma_disconnect(id);
}

static int rig_deliver_failure(struct rig_object *object, struct rdma_cm_id *id,
			       enum rdma_cm_event_type success)
{
	u32 way = rig_variant % ARRAY_SIZE(rig_refusals);

	if (success == RDMA_CM_EVENT_ADDR_RESOLVED)
		return rig_deliver(object, id, RDMA_CM_EVENT_ADDR_ERROR, -ENODEV);
	if (success == RDMA_CM_EVENT_ROUTE_RESOLVED)
		return rig_deliver(object, id, RDMA_CM_EVENT_ROUTE_ERROR, -EINVAL);

	rig_abandon(object, id);
	return rig_deliver(object, id, rig_refusals[way].event,
			   rig_refusals[way].status);
}

/* The address changes instead of the event, or in variant 1 just after it. */
static int rig_deliver_with_move(struct rig_object *object,
				 struct rdma_cm_id *id,
				 struct rdma_cm_event *event)
{
	if (rig_variant)
		return object->id.handler(id, event) ?:
		       rig_deliver(object, id, RDMA_CM_EVENT_ADDR_CHANGE, 0);
	rig_abandon(object, id);
	return rig_deliver(object, id, RDMA_CM_EVENT_ADDR_CHANGE, 0);
}

static int rig_relisten(const struct rig_object *object, struct rdma_cm_id *id,
			struct rdma_cm_event *event)
{
	int ret;

	WRITE_ONCE(rig_relistener, current);
	ret = object->id.handler(id, event);
	WRITE_ONCE(rig_relistener, NULL);
	return ret;
}

/* A server that closes before it hears that it is connected sends a rejection. */
static bool rig_is_late_rejection(const struct rig_object *object,
				  const struct rdma_cm_event *event)
{
	return object->site->side == RIG_CLIENT && object->id.established &&
	       event->event == RDMA_CM_EVENT_REJECTED;
}

static int rig_dispatch(struct rig_object *object, struct rdma_cm_id *id,
			struct rdma_cm_event *event)
{
	enum rig_effect effect = RIG_PASS;

	if (object->id.deaf)
		return 0;
	if (event->event == RDMA_CM_EVENT_ADDR_CHANGE && object->id.listening)
		return rig_relisten(object, id, event);
	if (rig_lenient && rig_is_late_rejection(object, event))
		return rig_deliver(object, id, RDMA_CM_EVENT_DISCONNECTED, 0);
	if (event->event == RDMA_CM_EVENT_ESTABLISHED)
		object->id.established = true;
	if (event->event < ARRAY_SIZE(rig_event_names) &&
	    rig_event_names[event->event])
		effect = rig_reach(rig_site_on(object->site->side, "event",
					       rig_event_names[event->event],
					       RIG_EVENT));
	if (effect == RIG_FAIL)
		return rig_deliver_failure(object, id, event->event);
	if (effect == RIG_MOVE)
		return rig_deliver_with_move(object, id, event);
	rig_leave(effect);
	return object->id.handler(id, event);
}

/* A handler that returns other than 0 has the core destroy the identifier. */
static int rig_handle_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	struct rig_object *object = rig_id_of_event(id, event);
	int ret;

	if (!object)
		return event->event == RDMA_CM_EVENT_CONNECT_REQUEST;
	ret = rig_dispatch(object, id, event);
	if (!ret)
		return 0;

	guard(spinlock_irqsave)(&rig_lock);
	if (object->id.dying) {
		rig_bug(object->site, "destroyed by its handler and by its owner");
		return 0;
	}
	rig_strike(object);
	return ret;
}

struct rdma_cm_id *rig_rdma_create_id(struct rig_site *site, struct net *net,
				      rdma_cm_event_handler handler,
				      void *context,
				      enum rdma_ucm_port_space space,
				      enum ib_qp_type type)
{
	struct rdma_cm_id *id;

	if (rig_reach(site) == RIG_FAIL)
		return ERR_PTR(-ENOMEM);
	id = __rdma_create_kernel_id(net, rig_handle_event, context, space, type,
				     "rpcrdma");
	guard(spinlock_irqsave)(&rig_lock);
	if (!IS_ERR(id))
		rig_record_id(site, id, handler);
	return id;
}
EXPORT_SYMBOL_GPL(rig_rdma_create_id);

/* Events can come until the real call returns, so the record stays that long. */
void rig_rdma_destroy_id(struct rig_site *site, struct rdma_cm_id *id)
{
	bool unwatched = rig_lenient && READ_ONCE(rig_relistener) == current;
	struct rig_object *object;

	scoped_guard(spinlock_irqsave, &rig_lock) {
		object = rig_find(RIG_ID, id);
		if (!object || object->id.dying) {
			rig_bug(site, "releases what it does not hold");
			return;
		}
		object->id.dying = true;
	}
	if (unwatched)
		lockdep_off();
	rdma_destroy_id(id);
	if (unwatched)
		lockdep_on();
	rig_pause(site);

	guard(spinlock_irqsave)(&rig_lock);
	rig_strike(object);
}
EXPORT_SYMBOL_GPL(rig_rdma_destroy_id);

/* Make a call that returns 0 or an error, unless it is to fail with @error. */
#define RIG_CALL(site, error, call)					\
({									\
	enum rig_effect effect = rig_reach(site);			\
	int status = effect == RIG_FAIL ? (error) : (call);		\
									\
	rig_leave(effect);						\
	status;								\
})

int rig_rdma_set_afonly(struct rig_site *site, struct rdma_cm_id *id, int only)
{
	return RIG_CALL(site, -EINVAL, rdma_set_afonly(id, only));
}
EXPORT_SYMBOL_GPL(rig_rdma_set_afonly);

int rig_rdma_bind_addr(struct rig_site *site, struct rdma_cm_id *id,
		       struct sockaddr *address)
{
	return RIG_CALL(site, -EADDRNOTAVAIL, rdma_bind_addr(id, address));
}
EXPORT_SYMBOL_GPL(rig_rdma_bind_addr);

int rig_rdma_listen(struct rig_site *site, struct rdma_cm_id *id, int backlog)
{
	scoped_guard(spinlock_irqsave, &rig_lock) {
		struct rig_object *object = rig_find(RIG_ID, id);

		if (object)
			object->id.listening = true;
	}
	return RIG_CALL(site, -ENOMEM, rdma_listen(id, backlog));
}
EXPORT_SYMBOL_GPL(rig_rdma_listen);

/* The server has just put a handler of its own in the place of ours. */
int rig_rdma_accept(struct rig_site *site, struct rdma_cm_id *id,
		    struct rdma_conn_param *param)
{
	scoped_guard(spinlock_irqsave, &rig_lock) {
		struct rig_object *object = rig_find(RIG_ID, id);

		if (object && id->event_handler != rig_handle_event) {
			object->id.handler = id->event_handler;
			id->event_handler = rig_handle_event;
		}
	}
	if (param->initiator_depth > id->device->attrs.max_qp_init_rd_atom)
		return -EINVAL;
	return RIG_CALL(site, -ENOMEM, rdma_accept(id, param));
}
EXPORT_SYMBOL_GPL(rig_rdma_accept);

struct rig_flush {
	struct work_struct		work;
	const struct task_struct	*flusher;
};

/* The kernel does not check the flush of work that has ended already. */
static void rig_await_flusher(struct work_struct *work)
{
	const struct rig_flush *flush = container_of(work, struct rig_flush, work);

	while (task_is_running(flush->flusher))
		fsleep(100);
}

/*
 * To give up on an address that does not resolve is to flush work on a queue
 * with no rescuer. The kernel warns if a caller's own queue must not do that.
 */
static void rig_flush_as_the_resolver_does(void)
{
	struct rig_flush flush = { .flusher = current };

	INIT_WORK_ONSTACK(&flush.work, rig_await_flusher);
	schedule_work(&flush.work);
	flush_work(&flush.work);
	destroy_work_on_stack(&flush.work);
}

int rig_rdma_resolve_addr(struct rig_site *site, struct rdma_cm_id *id,
			  struct sockaddr *source, const struct sockaddr *target,
			  unsigned long timeout_ms)
{
	rig_flush_as_the_resolver_does();
	if (!rig_await_replug(RIG_PATIENCE))
		return -ENODEV;
	return RIG_CALL(site, -EHOSTUNREACH,
			rdma_resolve_addr(id, source, target, timeout_ms));
}
EXPORT_SYMBOL_GPL(rig_rdma_resolve_addr);

int rig_rdma_resolve_route(struct rig_site *site, struct rdma_cm_id *id,
			   unsigned long timeout_ms)
{
	return RIG_CALL(site, -ENOMEM, rdma_resolve_route(id, timeout_ms));
}
EXPORT_SYMBOL_GPL(rig_rdma_resolve_route);

int rig_rdma_connect(struct rig_site *site, struct rdma_cm_id *id,
		     struct rdma_conn_param *param)
{
	if (param->responder_resources > id->device->attrs.max_qp_rd_atom)
		return -EINVAL;
	return RIG_CALL(site, -ENOMEM, rdma_connect(id, param));
}
EXPORT_SYMBOL_GPL(rig_rdma_connect);

/**
 * rig_move_listener - Tell a listener that its address has changed
 *
 * Context: sleeps. Nobody else may close the listener meanwhile.
 *
 * Return: 0, or -ENOENT if there is none.
 */
int rig_move_listener(void)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_ADDR_CHANGE };
	struct rdma_cm_id *id;
	int ret;

	scoped_guard(spinlock_irqsave, &rig_lock) {
		const struct rig_object *listener = rig_find_listener(NULL);

		if (!listener)
			return -ENOENT;
		id = (struct rdma_cm_id *)listener->key;
	}
	rdma_lock_handler(id);
	ret = rig_handle_event(id, &event);
	rdma_unlock_handler(id);
	if (ret)
		rdma_destroy_id(id);
	return 0;
}
