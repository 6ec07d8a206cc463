// SPDX-License-Identifier: GPL-2.0
/* Running the cases, and deciding what each outcome means. */

#include "check.h"

static bool is_loss(int status)
{
	return status == -ECONNRESET || status == -EHOSTUNREACH ||
	       status == -ECONNREFUSED || status == -EIO || status == -EACCES;
}

/* We keep to the credits and to the thresholds, so these are the server's fault. */
static void explain_loss(struct srt_failure *failure)
{
	const struct srt_failure loss = *failure;

	if (loss.fa_status != -ENOBUFS && loss.fa_status != -EMSGSIZE)
		return;
	srt_failure_clear(failure);
	srt_fail(
		failure, RULE_BROKEN, "%s; %s", loss.fa_reason,
		loss.fa_status == -ENOBUFS ?
			"the server granted more credits than it has (RFC 8166 3.3.1)" :
			"the server does not keep to the inline thresholds (RFC 8166 3.3.2)");
}

static enum result result_of(const struct trial *trial)
{
	enum level level = trial->what->level;

	switch (trial->failure.fa_status) {
	case 0:
		return trial->tried ? PASSED : SKIPPED;
	case RULE_BROKEN:
	case WRONG_DATA:
		return FAILED;
	case OUT_OF_REACH:
	case NO_RESOURCES:
	case -ENODEV:
		return SKIPPED;
	case NO_REPLY:
		return level == SHOULD ? WARNED : FAILED;
	case CHUNKS_REFUSED:
		if (level == OPTIONAL)
			return UNSUPPORTED;
		break;
	default:
		break;
	}

	/* RFC 8267 6.4.2 only recommends how to refuse what is optional. */
	return level == MUST || trial->within_limits ? FAILED : WARNED;
}

static void try_control(struct trial *trial)
{
	trial_set_shape(trial, trial->what->control, 0);
	trial->within_limits = !trial_exchange(trial, false) && trial->tried;
	trial->tried = 0;
	srt_failure_clear(&trial->left_out);
}

static void attempt(struct trial *trial, const struct check_case *what)
{
	struct link *link = trial->client->link;

	trial->what = what;
	trial->tried = 0;
	trial->within_limits = false;
	trial->shape[0] = '\0';
	srt_failure_clear(&trial->left_out);
	srt_failure_clear(&trial->failure);
	if (!client_connect(trial->client, what->offer ?: &usual_offer,
			    &trial->failure) &&
	    what->control)
		try_control(trial);
	if (!trial->failure.fa_status)
		what->run(trial);
	explain_loss(&trial->failure);
	trial->facts.credits = max(trial->facts.credits, link->granted);

	/* What a failure leaves behind is not to be the next case's fault. */
	srt_failure_clear(&link->breach);
	if (trial->failure.fa_status) {
		link_close(link);
		workspace_distrust_source(trial->workspace);
	}
}

static bool server_is_gone(struct check *check, struct srt_failure *why)
{
	bool gone = client_connect(&check->client, &usual_offer, why);

	srt_failure_clear(&check->link.breach);
	return gone && why->fa_status != -EINTR;
}

/* Returns false if the server is gone. */
static bool run_case(struct check *check, const struct check_case *what)
{
	char reason[3 * SRT_REASON_SIZE];
	struct trial *trial = &check->trial;
	struct srt_failure first, why = {};
	enum result result;

	/* A server may close a connection now and then (RFC 8166 4.5.4). */
	attempt(trial, what);
	first = trial->failure;
	if (is_loss(first.fa_status) && !server_is_gone(check, &why))
		attempt(trial, what);
	if (trial->failure.fa_status == -EINTR)
		return true;

	result = result_of(trial);
	snprintf(reason, sizeof(reason), "%s",
		 result == SKIPPED && !trial->failure.fa_status ?
			 trial->left_out.fa_reason :
			 trial->failure.fa_reason);
	if (result == PASSED && first.fa_status) {
		result = WARNED;
		trial->shape[0] = '\0';
		snprintf(reason, sizeof(reason),
			 "it passed only at the second attempt: %s",
			 first.fa_reason);
	}
	if (why.fa_status ||
	    (trial->failure.fa_status && server_is_gone(check, &why))) {
		result = FAILED;
		snprintf(reason, sizeof(reason),
			 "%s; and then the server was gone: %s",
			 trial->failure.fa_reason, why.fa_reason);
	}
	report_case(check, result, reason);
	return !why.fa_status;
}

void run_cases(struct check *check)
{
	enum nfs_version version = check->client.version;
	const struct check_case *what = NULL;
	struct trial *trial = &check->trial;
	bool alive = true;
	u32 planned = 0;

	while ((what = choice_next(check, version, what)))
		planned++;
	report_begin(check, planned);

	trial->client = &check->client;
	trial->workspace = &check->workspace;
	trial->setup = check->link.breach;
	srt_failure_clear(&check->link.breach);
	while ((what = choice_next(check, version, what)) &&
	       !*check->target.interrupted) {
		if (alive) {
			alive = run_case(check, what);
			continue;
		}
		trial->what = what;
		trial->tried = 0;
		report_case(check, SKIPPED, "the server is gone");
	}
}
