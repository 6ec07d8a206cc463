// SPDX-License-Identifier: GPL-2.0
/*
 * The latency and the rate of one shape. Each call in flight keeps its chunks
 * and its place in the file. Every header is checked, and the last calls' data.
 */

#include <pthread.h>
#include <stdlib.h>

#include "check.h"
#include "protocol/histogram.h"

#define DEFAULT_SIZE (1U << 20)
#define DEFAULT_DURATION_NS (5 * NS_PER_SECOND)
#define LARGEST_FILE (1ULL << 31)

struct worker {
	pthread_t thread;
	struct link link;
	struct client client;
	struct exchange *exchanges;
	u32 prepared;
	u64 deadline_ns;

	u64 ended_ns;
	u64 bytes;
	struct srt_histogram latency;
	struct srt_failure failure;
};

struct bench {
	char shape[SRT_SHAPE_TEXT_SIZE];
	u32 stride;
	u32 connections;
	struct offer offer;
	struct worker *workers;
};

static int plan(struct bench *bench, const struct check_options *options,
		struct srt_failure *failure)
{
	const char *op = options->op ?: "read";
	u32 size = options->size ?: DEFAULT_SIZE;
	const struct srt_items *items;
	struct srt_shape shape;

	/* A READ's data travels in a Write chunk, and a WRITE's in a Read chunk. */
	if (options->shape || !strcmp(op, "null"))
		snprintf(bench->shape, sizeof(bench->shape), "%s",
			 options->shape ?: op);
	else if (!strcmp(op, "read") || !strcmp(op, "write"))
		sprintf(bench->shape, "%s:%u", *op == 'r' ? "write" : "read",
			size);
	else
		return srt_fail(failure, -EINVAL,
				"op is '%s', but must be read, write or null",
				op);
	if (shape_parse(&shape, bench->shape, failure))
		return failure->fa_status;

	items = shape.sh_request.rq_items;
	bench->stride = max(srt_items_payload(&items[SRT_ARGS]),
			    srt_items_payload(&items[SRT_RESULTS]));
	bench->connections = options->connections ?: 1;
	bench->offer = usual_offer;
	bench->offer.credits = options->depth ?: 1;
	if ((u64)bench->stride * bench->connections * bench->offer.credits >
	    LARGEST_FILE)
		return srt_fail(failure, -EINVAL,
				"more than 2 GiB would be in flight");
	return 0;
}

int bench_validate(const struct check_options *options,
		   struct srt_failure *failure)
{
	struct bench bench;

	return plan(&bench, options, failure);
}

/* A call's first start registers and fills its chunks, which is not to be timed. */
static void warm_up(struct request *request, struct srt_failure *failure)
{
	request->call.one_handle = true;
	request->call.timed = true;
	request_run(request, failure);
	request->call.pending.sent_ns = 0;
}

static int open_worker(struct check *check, const struct bench *bench,
		       struct worker *worker, struct srt_failure *failure)
{
	u32 depth = bench->offer.credits;
	u32 first = (worker - bench->workers) * depth;

	worker->link.address = &check->target.address;
	worker->link.timeout_ns = check->target.timeout_ns;
	worker->link.next_xid = (u32)random_bits();
	worker->exchanges = calloc(depth, sizeof(*worker->exchanges));
	if (!worker->exchanges)
		return srt_fail(failure, NO_RESOURCES, "out of memory");
	if (link_open(&worker->link, &bench->offer, failure) ||
	    client_open(&worker->client, &check->target, &worker->link,
			check->client.version, failure) ||
	    client_connect(&worker->client, &bench->offer, failure))
		return failure->fa_status;

	depth = client_depth(&worker->client);
	while (worker->prepared < depth && !failure->fa_status) {
		struct exchange *exchange =
			&worker->exchanges[worker->prepared];

		exchange->workspace = &check->workspace;
		exchange->client = &worker->client;
		exchange->offset = (first + worker->prepared++) * bench->stride;
		if (!exchange_prepare(exchange, bench->shape, failure))
			warm_up(&exchange->request, failure);
	}
	return failure->fa_status;
}

static void close_worker(struct worker *worker)
{
	for (u32 i = 0; i < worker->prepared; i++)
		exchange_release(&worker->exchanges[i]);
	free(worker->exchanges);
	client_close(&worker->client);
	link_close(&worker->link);
}

static void count_call(struct worker *worker, const struct request *request)
{
	const struct pending *pending = &request->call.pending;

	srt_histogram_add(&worker->latency,
			  pending->answered_ns - pending->sent_ns);
	worker->ended_ns = max(worker->ended_ns, pending->answered_ns);
	for (u32 i = 0; i < request->count; i++)
		worker->bytes += request->actions[i].written +
				 request->actions[i].result.length;
}

/* Start each call again that has been answered, or else wait for one to be. */
static int keep_going(struct worker *worker)
{
	struct srt_failure *failure = &worker->failure;

	for (u32 i = 0; i < worker->prepared; i++) {
		struct request *request = &worker->exchanges[i].request;

		if (request->call.pending.open)
			continue;
		if (request->call.pending.sent_ns) {
			if (request_finish(request, failure))
				return failure->fa_status;
			count_call(worker, request);
		}
		if (request_start(request, failure))
			return failure->fa_status;
	}
	return link_wait(&worker->link, failure);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct srt_failure *failure = &worker->failure;

	while (!keep_going(worker) && clock_ns() < worker->deadline_ns &&
	       !*worker->client.target->interrupted)
		;
	while (worker->link.in_flight && !failure->fa_status)
		link_wait(&worker->link, failure);
	return NULL;
}

/* After the clock has stopped for all */
static void verify(struct worker *worker)
{
	struct srt_failure *failure = &worker->failure;

	for (u32 i = 0; i < worker->prepared && !failure->fa_status; i++)
		if (!exchange_finish(&worker->exchanges[i], failure))
			count_call(worker, &worker->exchanges[i].request);
	for (u32 i = 0; i < worker->prepared && !failure->fa_status; i++)
		exchange_read_back(&worker->exchanges[i], failure);
	if (worker->link.breach.fa_status)
		*failure = worker->link.breach;
}

static void print_results(const struct check *check, const struct bench *bench,
			  const struct worker *sum, u64 elapsed_ns)
{
	const struct srt_histogram *latency = &sum->latency;
	double seconds = (double)elapsed_ns / NS_PER_SECOND;
	const struct {
		const char *name;
		u64 ns;
	} times[] = {
		{ "min", latency->hi_min },
		{ "p50", srt_histogram_percentile(latency, 500) },
		{ "p90", srt_histogram_percentile(latency, 900) },
		{ "p99", srt_histogram_percentile(latency, 990) },
		{ "p999", srt_histogram_percentile(latency, 999) },
		{ "max", latency->hi_max },
		{ "mean", latency->hi_sum / (latency->hi_count ?: 1) },
	};
	json_t *json, *distribution;

	if (!check->options.json) {
		printf("NFSv%s, shape %s, depth %u, connections %u\n"
		       "%llu calls in %.2f s: %.1f calls/s, %.2f MiB/s\nlatency in us:",
		       nfs_version_names[check->client.version], bench->shape,
		       sum->prepared, bench->connections, latency->hi_count,
		       seconds, (double)latency->hi_count / seconds,
		       (double)sum->bytes / seconds / (1 << 20));
		for (size_t i = 0; i < ARRAY_SIZE(times); i++)
			printf("%s %s %.1f", i ? "," : "", times[i].name,
			       (double)times[i].ns / NS_PER_US);
		putchar('\n');
		return;
	}
	distribution = json_pack("{s:I}", "count", latency->hi_count);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++)
		json_object_set_new(distribution, times[i].name,
				    json_integer((json_int_t)times[i].ns));
	json = report_target(check);
	json_object_set_new(
		json, "bench",
		json_pack("{s:s, s:i, s:i, s:I, s:I, s:f, s:f, s:o}", "shape",
			  bench->shape, "depth", sum->prepared, "connections",
			  bench->connections, "elapsed_ns", elapsed_ns, "bytes",
			  sum->bytes, "calls_per_second",
			  (double)latency->hi_count / seconds,
			  "bytes_per_second", (double)sum->bytes / seconds,
			  "latency_ns", distribution));
	report_print_json(json);
}

static void add_up(struct worker *sum, const struct worker *worker)
{
	srt_histogram_merge(&sum->latency, &worker->latency);
	sum->bytes += worker->bytes;
	sum->ended_ns = max(sum->ended_ns, worker->ended_ns);
	sum->prepared = min(sum->prepared, worker->prepared);
	if (!sum->failure.fa_status)
		sum->failure = worker->failure;
}

static int measure(const struct check *check, const struct bench *bench,
		   struct srt_failure *failure)
{
	struct worker *workers = bench->workers, sum = { .prepared = U32_MAX };
	u64 began_ns = clock_ns();
	u32 started = 0;

	for (; started < bench->connections; started++) {
		workers[started].deadline_ns =
			began_ns +
			(check->options.duration_ns ?: DEFAULT_DURATION_NS);
		if (pthread_create(&workers[started].thread, NULL, work,
				   &workers[started])) {
			srt_fail(&sum.failure, NO_RESOURCES,
				 "cannot start a thread");
			break;
		}
	}
	for (u32 i = 0; i < started; i++)
		pthread_join(workers[i].thread, NULL);
	for (u32 i = 0; i < started; i++) {
		verify(&workers[i]);
		add_up(&sum, &workers[i]);
	}

	*failure = sum.failure;
	if (failure->fa_status)
		return failure->fa_status;
	if (sum.prepared < bench->offer.credits)
		check_complain(
			"the server's credits or slots allow a depth of only %u",
			sum.prepared);
	print_results(check, bench, &sum, sum.ended_ns - began_ns);
	return 0;
}

enum peer_status bench_run(struct check *check)
{
	struct srt_failure failure = {};
	struct bench bench = { .connections = 1 };
	u32 opened = 0;

	plan(&bench, &check->options, &failure);
	bench.workers = calloc(bench.connections, sizeof(*bench.workers));
	if (!bench.workers) {
		check_complain("out of memory");
		return PEER_NOT_TESTED;
	}
	while (opened < bench.connections && !failure.fa_status)
		open_worker(check, &bench, &bench.workers[opened++], &failure);
	if (!failure.fa_status)
		measure(check, &bench, &failure);
	while (opened)
		close_worker(&bench.workers[--opened]);
	free(bench.workers);

	/* The first client has been idle, maybe for longer than its lease. */
	check->client.session.in_doubt = true;
	if (!failure.fa_status)
		return PEER_HELD;
	check_complain("%s: %s", bench.shape, failure.fa_reason);
	return server_is_at_fault(check, failure.fa_status) ? PEER_RULE_BROKEN :
							      PEER_NOT_TESTED;
}
