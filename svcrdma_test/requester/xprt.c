// SPDX-License-Identifier: GPL-2.0
/* The kernel's client as a requester: its RPC tasks, and how they end. */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sunrpc/xprtrdma.h>
#include <rdma/ib_addr.h>

#include "protocol/pattern.h"
#include "support/resources.h"
#include "xprt.h"

static void srt_task_done(struct rpc_task *task, void *data)
{
	struct srt_xprt_call *xcall = data;

	xcall->xc_rpc_status = task->tk_status;
}

/* Only now has the transport let go of the pages. */
static void srt_task_release(void *data)
{
	struct srt_xprt_call *xcall = data;
	struct srt_xprt *xprt = xcall->xc_xprt;

	llist_add(&xcall->xc_finished, &xprt->xp_finished);
	atomic_dec(&xprt->xp_tasks);
	wake_up(&xprt->xp_conn->cn_wait);
}

static const struct rpc_call_ops srt_task_ops = {
	.rpc_call_done	= srt_task_done,
	.rpc_release	= srt_task_release,
};

static const unsigned short srt_task_flags[] = {
	[SRT_RECOVERY_NONE]	= RPC_TASK_TIMEOUT | RPC_TASK_SOFTCONN,
	[SRT_RECOVERY_SOFT]	= RPC_TASK_TIMEOUT,
	[SRT_RECOVERY_HARD]	= 0,
};

/* However this goes, srt_task_release() follows. */
static void srt_start_task(struct srt_xprt *xprt, struct srt_xprt_call *xcall,
			   bool null)
{
	const struct rpc_message message = {
		.rpc_proc	= null ? &srt_xprt_procedures[SRT_PROC_NULL] :
					 &xprt->xp_exchange,
		.rpc_argp	= xcall,
		.rpc_resp	= xcall,
	};
	const struct rpc_task_setup setup = {
		.rpc_client	= xprt->xp_client,
		.rpc_message	= &message,
		.callback_ops	= &srt_task_ops,
		.callback_data	= xcall,
		.workqueue	= xprt->xp_workqueue,
		.flags		= RPC_TASK_ASYNC | RPC_TASK_NULLCREDS |
				  srt_task_flags[srt_params_of(xprt->xp_conn)->recovery],
	};
	struct rpc_task *task;

	xcall->xc_rpc_status = -ENOMEM;
	list_move_tail(&xcall->xc_list, &xprt->xp_in_flight);
	atomic_inc(&xprt->xp_tasks);
	task = rpc_run_task(&setup);
	if (!IS_ERR(task))
		rpc_put_task(task);
}

static bool srt_task_serves(const struct rpc_task *task, const void *xcall)
{
	return task->tk_calldata == xcall;
}

/* The victim may be waiting for a slot, for a credit or for its Reply. */
static void srt_signal_a_call(struct srt_xprt *xprt)
{
	struct srt_conn *conn = xprt->xp_conn;
	u32 skip = (u32)srt_random(&conn->cn_random) % conn->cn_in_flight;
	struct srt_xprt_call *xcall;

	/* Some have ended already, and only wait to be reaped. */
	list_for_each_entry(xcall, &xprt->xp_in_flight, xc_list) {
		if (skip)
			skip--;
		else if (rpc_cancel_tasks(xprt->xp_client, -ERESTARTSYS,
					  srt_task_serves, xcall))
			return;
	}
}

static void srt_xprt_send(struct srt_xprt *xprt, struct srt_xprt_call *xcall)
{
	struct srt_call *call = &xcall->xc_call;
	struct srt_conn *conn = xprt->xp_conn;

	srt_xprt_fill_call(xprt, xcall);
	srt_conn_call_sent(conn, call);
	srt_start_task(xprt, xcall, call->ca_shape.sh_null);

	switch (call->ca_fault) {
	case SRT_FAULT_DISCONNECT:
		fsleep(call->ca_fault_delay_us);
		xprt_force_disconnect(xprt->xp_transport);
		break;
	case SRT_FAULT_SIGNAL:
		fsleep(call->ca_fault_delay_us);
		srt_signal_a_call(xprt);
		break;
	case SRT_FAULT_SERVER_RESTART:
		conn->cn_restart_server(call->ca_fault_delay_us);
		break;
	default:
		break;
	}
}

/* Return: 0 if the call succeeded, or if its error is one that the run allows. */
static int srt_xprt_check_status(struct srt_conn *conn, int status)
{
	if (status < 0 && srt_conn_allow_error(conn, status))
		return 0;
	if (status == -ETIMEDOUT && !srt_params_of(conn)->retransmit_ms)
		return srt_conn_timed_out(conn);
	if (status < 0)
		return srt_fail(&conn->cn_failure, status,
				"the kernel's client could not call %pISpc: %pe",
				&conn->cn_plan->pl_server, ERR_PTR(status));
	return 0;
}

static bool srt_xprt_wait(struct srt_xprt *xprt, u64 start_ns)
{
	struct srt_conn *conn = xprt->xp_conn;

	return wait_event_idle_timeout(conn->cn_wait,
				       !llist_empty(&xprt->xp_finished) ||
				       READ_ONCE(conn->cn_stop),
				       srt_jiffies_until(start_ns + srt_conn_timeout_ns(conn)));
}

static void srt_count_reconnects(struct srt_xprt *xprt)
{
	unsigned long connects = READ_ONCE(xprt->xp_transport->stat.connect_count);

	xprt->xp_conn->cn_counters[SRT_RECONNECTS] = connects ? connects - 1 : 0;
}

static struct srt_xprt_call *srt_first_call(const struct list_head *list)
{
	return list_first_entry(list, struct srt_xprt_call, xc_list);
}

/*
 * A call that ends without its Reply must take its memory back from the server
 * all the same. To see that it has, it stays unused until the next one fails.
 */
static void srt_set_aside(struct srt_xprt *xprt, struct srt_xprt_call *xcall)
{
	list_splice_init(&xprt->xp_aside, &xprt->xp_free);
	list_move(&xcall->xc_list, &xprt->xp_aside);
	srt_xprt_mark_results(xcall);
}

static int srt_check_aside(struct srt_xprt *xprt)
{
	if (list_empty(&xprt->xp_aside) ||
	    srt_xprt_results_untouched(srt_first_call(&xprt->xp_aside)))
		return 0;
	return srt_fail(&xprt->xp_conn->cn_failure, -EBADMSG,
			"a call's pages were written after it had ended (RFC 8166 4.4.1)");
}

static int srt_xprt_end_call(struct srt_xprt *xprt, struct srt_xprt_call *xcall)
{
	int status = min(xcall->xc_rpc_status, 0);
	int ret;

	if (status)
		ret = srt_xprt_check_status(xprt->xp_conn, status) ?:
		      srt_check_aside(xprt);
	else
		ret = srt_xprt_check_reply(xprt, xcall);

	srt_conn_call_done(xprt->xp_conn, &xcall->xc_call, ret ?: status);
	if (status && !ret)
		srt_set_aside(xprt, xcall);
	else
		list_move(&xcall->xc_list, &xprt->xp_free);
	return ret;
}

static int srt_xprt_reap(struct srt_xprt *xprt)
{
	struct srt_xprt_call *xcall, *next;

	xcall = srt_first_call(&xprt->xp_in_flight);
	if (!srt_xprt_wait(xprt, xcall->xc_call.ca_sent_ns))
		return srt_conn_timed_out(xprt->xp_conn);

	llist_for_each_entry_safe(xcall, next, llist_del_all(&xprt->xp_finished),
				  xc_finished) {
		int ret = srt_xprt_end_call(xprt, xcall);

		if (ret)
			return ret;
	}
	return srt_conn_check_stop(xprt->xp_conn);
}

static int srt_xprt_exchange(void *state)
{
	struct srt_xprt *xprt = state;
	struct srt_conn *conn = xprt->xp_conn;
	int ret = srt_conn_check_stop(conn);

	while (!ret) {
		while (!list_empty(&xprt->xp_free) && srt_conn_has_calls(conn))
			srt_xprt_send(xprt, srt_first_call(&xprt->xp_free));
		if (!conn->cn_in_flight)
			break;
		ret = srt_xprt_reap(xprt);
		srt_count_reconnects(xprt);
		cond_resched();
	}
	return ret ?: srt_check_aside(xprt);
}

static int srt_xprt_alloc(struct srt_xprt *xprt)
{
	struct srt_conn *conn = xprt->xp_conn;
	const struct srt_request *request = &conn->cn_plan->pl_shape.sh_request;
	struct srt_split *args = &xprt->xp_split[SRT_ARGS];
	struct srt_split *results = &xprt->xp_split[SRT_RESULTS];
	u64 start_ns = ktime_get_ns();
	u32 i;
	int ret;

	*args = srt_items_split(&request->rq_items[SRT_ARGS]);
	*results = srt_items_split(&request->rq_items[SRT_RESULTS]);
	xprt->xp_head = srt_request_size(request) + args->sp_head;
	xprt->xp_exchange = srt_xprt_procedures[SRT_PROC_EXCHANGE];
	xprt->xp_exchange.p_arglen = XDR_QUADLEN(xprt->xp_head + args->sp_tail);

	ret = srt_conn_check_memory(conn, sizeof(struct srt_xprt_call) +
					  args->sp_pages + results->sp_pages);
	for (i = 0; i < srt_params_of(conn)->depth && !ret; i++)
		ret = srt_xprt_alloc_call(xprt);
	if (!ret && srt_params_of(conn)->errors) {
		ret = srt_xprt_alloc_call(xprt);
		if (!ret)
			srt_set_aside(xprt, srt_first_call(&xprt->xp_free));
	}
	if (!ret)
		xprt->xp_workqueue = alloc_workqueue("svcrdma_test_rpc",
						     WQ_UNBOUND, 0);
	if (!xprt->xp_workqueue)
		return srt_fail(&conn->cn_failure, -ENOMEM,
				"no memory for the calls");
	srt_conn_step_done(conn, SRT_STEP_MEMORY, start_ns);
	return 0;
}

static int srt_xprt_create_client(struct srt_xprt *xprt)
{
	const struct srt_plan *plan = xprt->xp_conn->cn_plan;
	struct sockaddr_storage server = plan->pl_server;
	struct rpc_create_args args = {
		.net		= plan->pl_net,
		.protocol	= XPRT_TRANSPORT_RDMA,
		.address	= (struct sockaddr *)&server,
		.addrsize	= rdma_addr_size((struct sockaddr *)&server),
		.timeout	= &xprt->xp_timeout,
		.program	= &srt_xprt_program,
		.version	= SRT_PROGRAM_VERSION,
		.authflavor	= RPC_AUTH_NULL,
		.flags		= RPC_CLNT_CREATE_NOPING | RPC_CLNT_CREATE_QUIET,
		.cred		= current_cred(),
	};
	struct rpc_clnt *client;

	/* Each task has its own flags for giving up. */
	args.flags |= RPC_CLNT_CREATE_HARDRTRY;
	xprt->xp_timeout.to_initval = msecs_to_jiffies(plan->pl_params.retransmit_ms ?:
						       plan->pl_params.timeout_ms);
	xprt->xp_timeout.to_maxval = xprt->xp_timeout.to_initval;
	client = rpc_create(&args);
	if (IS_ERR(client))
		return srt_fail(&xprt->xp_conn->cn_failure, PTR_ERR(client),
				"cannot create an RPC client; is rpcrdma loaded? %pe",
				client);
	xprt->xp_client = client;
	xprt->xp_transport = rcu_dereference_protected(client->cl_xprt, true);
	srt_acquired(SRT_HELD_RPC_CLIENTS);
	return 0;
}

/* The client connects for its first call, so that one is a NULL of its own. */
static int srt_xprt_connect(struct srt_xprt *xprt)
{
	struct srt_conn *conn = xprt->xp_conn;
	u64 start_ns = ktime_get_ns();
	struct srt_xprt_call *xcall;
	bool ended;

	xcall = srt_first_call(&xprt->xp_free);
	srt_start_task(xprt, xcall, true);
	list_move(&xcall->xc_list, &xprt->xp_free);
	srt_xprt_wait(xprt, start_ns);
	ended = llist_del_all(&xprt->xp_finished);

	srt_conn_step_done(conn, SRT_STEP_CONNECT, start_ns);
	return srt_conn_check_stop(conn) ?:
	       ended ? srt_xprt_check_status(conn, xcall->xc_rpc_status) :
		       srt_conn_timed_out(conn);
}

static int srt_xprt_open(struct srt_conn *conn, void *state)
{
	struct srt_xprt *xprt = state;

	xprt->xp_conn = conn;
	INIT_LIST_HEAD(&xprt->xp_free);
	INIT_LIST_HEAD(&xprt->xp_in_flight);
	INIT_LIST_HEAD(&xprt->xp_aside);
	init_llist_head(&xprt->xp_finished);
	return srt_xprt_alloc(xprt) ?: srt_xprt_create_client(xprt) ?:
	       srt_xprt_connect(xprt);
}

static void srt_xprt_close(void *state)
{
	struct srt_xprt *xprt = state;
	struct srt_conn *conn = xprt->xp_conn;
	struct srt_xprt_call *xcall, *next;
	u64 start_ns = ktime_get_ns();

	/* Killing a task ends with its release, on our workqueue. */
	if (xprt->xp_client) {
		rpc_killall_tasks(xprt->xp_client);
		while (!wait_event_idle_timeout(conn->cn_wait,
						!atomic_read(&xprt->xp_tasks),
						HZ))
			rpc_killall_tasks(xprt->xp_client);
		rpc_shutdown_client(xprt->xp_client);
		srt_released(SRT_HELD_RPC_CLIENTS);
		srt_conn_step_done(conn, SRT_STEP_DISCONNECT, start_ns);
	}
	if (xprt->xp_workqueue)
		destroy_workqueue(xprt->xp_workqueue);

	list_for_each_entry(xcall, &xprt->xp_in_flight, xc_list)
		srt_conn_call_done(conn, &xcall->xc_call,
				   conn->cn_failure.fa_status);
	list_splice(&xprt->xp_in_flight, &xprt->xp_free);
	list_splice(&xprt->xp_aside, &xprt->xp_free);
	list_for_each_entry_safe(xcall, next, &xprt->xp_free, xc_list)
		srt_xprt_free_call(xcall);
}

const struct srt_requester srt_xprt_requester = {
	.rr_size	= sizeof(struct srt_xprt),
	.rr_open	= srt_xprt_open,
	.rr_exchange	= srt_xprt_exchange,
	.rr_close	= srt_xprt_close,
};
