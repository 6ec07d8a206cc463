# SPDX-License-Identifier: GPL-2.0
#
# Compare, RPC by RPC, what a requester offered with what svcrdma's events say
# it did. Print what differs and exit 1; or print the chunk types posted.
#
# Variables: faulty=1 allows error events; cut_short=1 allows that no RPC ended;
# saturated=1 requires the Send Queue to fill, also late in the run, when a
# miscount would have made it look large; nfs=1 checks the client's calls,
# whoever made them; callbacks=N requires so many Calls on the backchannel.
# stranded=1 prints only how many MRs the Reads that never completed can hold.

function value(key,    at, rest) {
	at = index($0, " " key "=")
	rest = substr($0, at + length(key) + 2)
	sub(/[ \/].*/, "", rest)
	return at ? rest : ""
}

function segment_length() {
	match($0, / [0-9]+@0x/)
	return substr($0, RSTART + 1, RLENGTH - 4) + 0
}

function task() {
	match($0, / task:[^ ]+/)
	return substr($0, RSTART + 6, RLENGTH - 6)
}

function complain(text) {
	if (!complaints[text]++ && !stranded)
		print text
	failed = 1
}

# 6.1 traces a Send's completion only after its context is free for the next.
function note_post(type,    cid) {
	cid = value("cq.id") ":" value("cid")
	open_posts[cid]++
	open_type[cid] = type
	open_xid[cid] = serving[thread]
	open_entries[cid] = value("sqecount")
	if (type == "send") {
		open_mappings[cid] = unposted[thread]
		delete unposted[thread]
	}
	seen[serving[thread], type " posts"]++
	posted[type] = 1
}

function move(from, key, to, xid, what) {
	to[xid, what] = from[key, what]
	delete from[key, what]
}

/^# entries-in-buffer/ {
	split($3, counts, "/")
	if (counts[1] != counts[2])
		complain("the trace lost events")
}

# An unmount abandons whatever calls are left, such as the end of a GSS context.
/: tracing_mark_write: unmounting$/ { unmounting = 1 }

# Stopping a run signals its calls, which is the fault client-credit.
/: tracing_mark_write: stopping$/ { stopping = 1 }

!match($0, /: ((svc|xprt)rdma|svc_defer)_[a-z_]+: /) { next }

{
	event = substr($0, RSTART + 2, RLENGTH - 4)
	match($0, /-[0-9]+ +\[/)
	thread = substr($0, RSTART + 1, RLENGTH - 2) + 0
	$0 = substr($0, index($0, event ":") + length(event) + 1)
	sub(/ cq_id=/, " cq.id=")
}

# What the module's requester sent

event ~ /^svcrdma_test_.*_offered$/ {
	xid = value("xid")
	kind = event ~ /_read_/ ? "Read" : "Write and Reply"
	due[xid, kind " segments"] += value("segments")
	due[xid, kind " bytes"] += value("bytes")
	if (kind == "Read")
		due[xid, "read posts"] = 1
	next
}

event ~ /^svcrdma_test_(write|reply)_returned$/ {
	xid = value("xid")
	due[xid, "written bytes"] += value("bytes")
	due[xid, substr(event, 14, 5) " posts"] += value("bytes") + 0 > 0
	next
}

event ~ /^svcrdma_test_.*_failed$/ { spoilt[value("xid")] = 1; next }

event == "svcrdma_test_done" {
	if (value("status") == "0")
		rpcs[value("xid")] = 1
	next
}

event == "svcrdma_test_verdict" { split("", credits); split("", in_flight); stopping = 0; next }
event ~ /^svcrdma_test_/ { next }

# What the kernel's client sent

event ~ /^xprtrdma_chunk_/ {
	kind = event ~ /_read$/ ? "Read" : "Write and Reply"
	marshalled[task(), kind " segments"]++
	marshalled[task(), kind " bytes"] += segment_length()
	if (event !~ /_wp$/)
		marshalled[task(), substr(event, 16) " posts"] = 1
	next
}

# An attempt that finds no free MR is thrown away, and made again.
event ~ /^xprtrdma_marshal/ {
	xid = event ~ /failed/ ? "none" : value("xid")
	if (by_client[xid]++)
		spoilt[xid] = 1
	for (i = split(FIGURES, figures, ","); i; i--)
		move(marshalled, task(), due, xid, figures[i])
	next
}

event == "xprtrdma_cb_call" { called_back[value("xid")]++; callbacks--; next }

event == "xprtrdma_cb_reply" {
	called_back[value("xid")]--
	answering[thread] = 1
	next
}

# Each connection has a completion queue, and credits, of its own.
event == "xprtrdma_post_send" {
	if (thread in answering) {
		delete answering[thread]
		next
	}
	cq = latest_cq = connection[task()] = value("cq.id")
	if (++in_flight[cq] > (cq in credits ? credits[cq] : 1) && !stopping)
		complain("the client exceeds its credits with " in_flight[cq] " calls (RFC 8166 3.3.1)")
	next
}

event == "xprtrdma_reply" {
	cq = connection[task()]
	in_flight[cq]--
	credits[cq] = value("credits") + 0
	if (nfs)
		rpcs[value("xid")] = 1
	next
}

# The Reply to a call that was given up returns its credit all the same.
event == "xprtrdma_reply_rqst_err" && in_flight[latest_cq] > 0 { in_flight[latest_cq]-- }

event == "xprtrdma_decode_seg" { returned += segment_length(); next }

# An MR that belongs to no task is the client's padding, which stays.
event ~ /^xprtrdma_mr_(fastreg|localinv|reminv)$/ && task() !~ /@(ffffffff|-1)$/ {
	exposed[value("mr.id")] += event ~ /fastreg/ ? 1 : -1
	next
}

# What the server did

event ~ /^svcrdma_decode_[rw]seg$/ {
	kind = event ~ /rseg/ ? "Read" : "Write and Reply"
	decoded[thread, kind " segments"]++
	decoded[thread, kind " bytes"] += segment_length()
	next
}

event ~ /^svcrdma_decode_/ {
	xid = event == "svcrdma_decode_rqst" ? value("xid") : "none"
	serving[thread] = received[value("cq.id") ":" value("cid")] = xid
	for (i = split(FIGURES, figures, ","); i; i--)
		move(decoded, thread, seen, xid, figures[i])
	if (xid != "none" && served[xid]++ && !(xid in called_back) &&
	    (!(xid in by_client) || served[xid] > by_client[xid]))
		complain("xid " xid " was received more often than it was sent")
	requests++
	delete unposted[thread]
}

# A deferred request goes on in any thread.
event == "svc_defer_recv" { serving[thread] = value("xid") }

event == "svcrdma_read_finished" {
	serving[thread] = received[value("cq.id") ":" value("cid")]
}

event == "svcrdma_encode_wseg" {
	seen[serving[thread], "written bytes"] += segment_length()
	written += segment_length()
}

event ~ /^svcrdma_post_(read|write|reply)_chunk$/ {
	type = event
	gsub(/svcrdma_post_|_chunk/, "", type)
	note_post(type)
}

event == "svcrdma_post_send" { note_post("send") }

# Writes that are chained to the Send have no completion, only a release.
event ~ /^svcrdma_(wc_(read|write|reply|send)|sq_post_err)/ ||
event == "svcrdma_cc_release" {
	cid = value("cq.id") ":" value("cid")
	if (open_posts[cid] &&
	    (event != "svcrdma_cc_release" || faulty || open_type[cid] != "read"))
		open_posts[cid]--
}

event == "svcrdma_dma_map_page" { mapped++; unposted[thread]++ }
event == "svcrdma_dma_unmap_page" { mapped-- }
event == "svcrdma_sq_full" { last_full = requests }

# A disconnect may flush a Send that did arrive; if it did not, the run failed.
event ~ /_err$|_err_/ && event != "xprtrdma_nomrs_err" && !faulty && !unmounting {
	complain("unexpected " event ":" $0)
}

BEGIN {
	FIGURES = "Read segments,Read bytes,Write and Reply segments," \
		  "Write and Reply bytes,read posts,write posts,reply posts"
}

function compare(xid, what) {
	if (seen[xid, what] + 0 != due[xid, what] + 0)
		complain("xid " xid ": expected " due[xid, what] + 0 " " what ", saw " seen[xid, what] + 0)
}

END {
	for (xid in rpcs) {
		if (xid in spoilt)
			continue
		checked++
		# A READ that fails, or finds the end of the file, writes nothing.
		if (nfs && !seen[xid, "written bytes"])
			due[xid, "write posts"] = 0
		for (i = split(FIGURES, figures, ","); i; i--)
			compare(xid, figures[i])
		due[xid, "send posts"] = 1
		compare(xid, "send posts")
		if (!(xid in by_client))
			compare(xid, "written bytes")
	}
	if (!checked && !cut_short)
		complain("no RPC was traced")
	if (nfs && !faulty && written != returned)
		complain("the server wrote " written + 0 " bytes, the client was told of " returned + 0)
	if (callbacks > 0)
		complain("expected " callbacks " more Calls on the backchannel")
	for (xid in called_back)
		if (called_back[xid] && !faulty)
			complain("callback " xid " did not get one Reply (RFC 8167)")
	for (cid in open_posts) {
		if (!open_posts[cid])
			continue
		complain("xid " open_xid[cid] ": its " open_type[cid] " post never completed")
		if (open_type[cid] == "send")
			mapped -= open_mappings[cid]
		# Each MR takes a registration and a Read.
		if (open_type[cid] == "read")
			held_mrs += int(open_entries[cid] / 2)
	}
	if (stranded) {
		print held_mrs + 0
		exit
	}
	for (mr in exposed)
		if (exposed[mr] && !faulty)
			complain("the client left MR " mr " registered (RFC 8166 4.4.1)")
	if (mapped)
		complain(mapped " of the server's DMA mappings were not undone")
	if (saturated && last_full <= requests / 2)
		complain("the Send Queue was last full at request " last_full + 0 " of " requests)
	if (failed)
		exit 1

	types = ("read" in posted ? "+read" : "") ("write" in posted ? "+write" : "")
	types = types ("reply" in posted ? "+reply" : "")
	print types ? substr(types, 2) : "none"
}
