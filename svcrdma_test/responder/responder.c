// SPDX-License-Identifier: GPL-2.0
/* Starts and stops the test program on the kernel's own RDMA server. */

#include <linux/delay.h>

#include "responder.h"
#include "support/address.h"
#include "support/compat.h"
#include "support/resources.h"

#define SRT_RETRY_MS		5
#define SRT_REBIND_MS		3000
#define SRT_LINGER_MS		1000

struct srt_responder srt_responder = {
	.rs_thread_exited =
		COMPLETION_INITIALIZER(srt_responder.rs_thread_exited),
};

static int srt_server_thread(void *data)
{
	struct svc_rqst *rqstp = data;

	atomic_inc(&srt_responder.rs_threads_started);
	srt_acquired(SRT_HELD_SERVER_THREADS);
	srt_svc_thread_ready(rqstp);

	while (!srt_svc_thread_should_stop(rqstp))
		srt_svc_serve_one(rqstp);

	svc_exit_thread(rqstp);
	srt_released(SRT_HELD_SERVER_THREADS);

	/* sunrpc does not wait until the thread has left this module's text. */
	kthread_complete_and_exit(&srt_responder.rs_thread_exited, 0);
}

/* svcrdma's listener would hold up a device's removal for as long as it lives. */
static int srt_watch_event(struct rdma_cm_id *id, struct rdma_cm_event *event)
{
	srt_responder.rs_disturbed(event->event);
	return 0;
}

static void srt_end_watch(struct rdma_cm_id *id)
{
	if (!id)
		return;
	rdma_destroy_id(id);
	srt_released(SRT_HELD_CM_IDS);
}

static int srt_watch_device(struct srt_responder *responder,
			    struct srt_failure *failure)
{
	const struct srt_plan *plan = responder->rs_plan;
	bool alone = plan->pl_params.role == SRT_ROLE_SERVER;
	struct rdma_cm_id *id, *earlier = responder->rs_device_watch;
	int ret;

	id = rdma_create_id(plan->pl_net, srt_watch_event, NULL, RDMA_PS_TCP,
			    IB_QPT_RC);
	if (IS_ERR(id))
		return srt_fail(failure, PTR_ERR(id),
				"cannot create an rdma_cm identifier: %pe", id);
	responder->rs_device_watch = id;
	srt_acquired(SRT_HELD_CM_IDS);

	ret = srt_address_bind(id, &plan->pl_server,
			       alone ? plan->pl_params.device : "", failure);
	srt_end_watch(earlier);
	return ret;
}

static int srt_listen(const struct srt_responder *responder,
		      struct srt_failure *failure)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(SRT_REBIND_MS);
	const struct srt_plan *plan = responder->rs_plan;
	struct sockaddr_storage address = plan->pl_server;
	int ret;

	/* Some kernels free the last run's listener in the background. */
	for (;;) {
		ret = srt_svc_listen(responder->rs_serv, plan->pl_net,
				     (struct sockaddr *)&address);
		if (ret != -EADDRINUSE || time_after(jiffies, deadline))
			break;
		msleep(SRT_RETRY_MS);
	}

	if (ret == -EPROTONOSUPPORT)
		return srt_fail(failure, ret,
				"this kernel has no RDMA server transport: rpcrdma is missing, or is a replacement RDMA stack's stub");
	if (ret < 0)
		return srt_fail(failure, ret, "cannot listen on %pISpc: %pe",
				&address, ERR_PTR(ret));
	return 0;
}

static int srt_create_service(struct srt_responder *responder,
			      struct srt_failure *failure)
{
	u32 threads = responder->rs_plan->pl_params.threads;
	int ret;

	responder->rs_serv = svc_create(&srt_program, RPCSVC_MAXPAYLOAD,
					srt_server_thread);
	if (!responder->rs_serv)
		return srt_fail(failure, -ENOMEM, "no memory for the service");

	ret = srt_svc_set_threads(responder->rs_serv, threads);
	if (ret)
		return srt_fail(failure, ret,
				"cannot start %u server threads: %pe", threads,
				ERR_PTR(ret));
	return 0;
}

/**
 * srt_responder_start - Serve the test program on the plan's address
 * @plan: must outlive the responder
 * @served: where to count
 * @disturbed: called, in process context, if the device is being removed or its
 *	address has changed
 * @failure: filled in on error
 *
 * Context: sleeps. Call srt_responder_stop() afterwards, also on error.
 *
 * Return: 0; -ENODEV if no RDMA device has the address; -EADDRINUSE; -ENOMEM.
 */
int srt_responder_start(const struct srt_plan *plan,
			struct srt_served __percpu *served,
			void (*disturbed)(enum rdma_cm_event_type event),
			struct srt_failure *failure)
{
	struct srt_responder *responder = &srt_responder;

	responder->rs_plan = plan;
	responder->rs_served = served;
	responder->rs_disturbed = disturbed;
	responder->rs_stopping = false;

	/*
	 * Identifiers hear of an address change in the order of their binding.
	 * The second watch lets svcrdma's listener deal with it undisturbed.
	 */
	return srt_watch_device(responder, failure) ?:
	       srt_create_service(responder, failure) ?:
	       srt_listen(responder, failure) ?:
	       srt_watch_device(responder, failure);
}

/* A trace should not show the server shutting down under its own requester. */
void srt_responder_await_disconnects(void)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(SRT_LINGER_MS);
	const struct svc_serv *serv = srt_responder.rs_serv;

	while (serv && READ_ONCE(serv->sv_tmpcnt) && time_before(jiffies, deadline))
		fsleep(USEC_PER_MSEC);
}

/*
 * svcrdma never answers or frees a request that is still waiting when its
 * listener closes. And a client that loses its connection makes one at once.
 */
static void srt_stop_listening(const struct srt_responder *responder)
{
	unsigned long deadline = jiffies + msecs_to_jiffies(SRT_LINGER_MS);
	struct svc_xprt *listener = svc_find_xprt(responder->rs_serv, "rdma",
						  responder->rs_plan->pl_net,
						  AF_UNSPEC, 0);

	if (!listener)
		return;
	while (READ_ONCE(listener->xpt_flags) & (BIT(XPT_CONN) | BIT(XPT_BUSY)) &&
	       time_before(jiffies, deadline))
		fsleep(USEC_PER_MSEC);
	svc_xprt_close(listener);
	svc_xprt_put(listener);
}

static void srt_destroy_service(struct srt_responder *responder)
{
	struct svc_serv *serv = responder->rs_serv;

	srt_stop_listening(responder);

	/* Closing comes first: it wakes threads that wait inside svcrdma. */
	srt_svc_close_all(serv, responder->rs_plan->pl_net);
	srt_svc_set_threads(serv, 0);
	while (atomic_add_unless(&responder->rs_threads_started, -1, 0))
		wait_for_completion(&responder->rs_thread_exited);
	srt_svc_destroy(serv);
}

void srt_responder_stop(void)
{
	struct srt_responder *responder = &srt_responder;

	WRITE_ONCE(responder->rs_stopping, true);
	if (responder->rs_serv)
		srt_destroy_service(responder);
	responder->rs_serv = NULL;

	srt_end_watch(responder->rs_device_watch);
	responder->rs_device_watch = NULL;
}
