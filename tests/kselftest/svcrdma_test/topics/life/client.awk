# SPDX-License-Identifier: GPL-2.0
#
# What xprtrdma's events must show of one client, however often it loses its
# connection. Print what does not hold and exit 1.

function value(key,    at, rest) {
	at = index($0, " " key "=")
	rest = substr($0, at + length(key) + 2)
	sub(/ .*/, "", rest)
	return at ? rest : ""
}

function complain(text) {
	if (!complaints[text]++)
		print text
	failed = 1
}

function fenced(mr) {
	exposed[attempt_of[mr]]--
	delete attempt_of[mr]
}

/: rpc_task_sleep: .* queue=delayq/ { complain("a call was put off, though the server was there") }

!match($0, /: (xprtrdma_(m|wc_li|post_|op_c|disc)|rpcrdma_client_|svcrdma_test_done)[a-z_]*: /) { next }

{
	event = substr($0, RSTART + 2, RLENGTH - 4)
	$0 = substr($0, RSTART + RLENGTH - 1)
	mr = value("mr.id")
}

event == "xprtrdma_op_connect" && value("delay") != "0" {
	complain("the client waited before it tried to connect")
}

event == "xprtrdma_disconnect" {
	receives = 0
	lost_attempts = attempts
}

event == "xprtrdma_post_recvs" {
	match($0, /[0-9]+ new recvs/)
	receives += substr($0, RSTART)
}

event == "xprtrdma_post_send" && !receives && connected_here {
	complain("the client sent a Call before it had posted a Receive (RFC 8166 3.3.1)")
}

# A trace may begin in the middle of a connection.
event == "xprtrdma_op_connect" { connected_here = 1 }

event == "xprtrdma_marshal" { attempt[$1] = attempt[value("xid")] = ++attempts }

event == "xprtrdma_marshal_failed" && $1 in attempt && attempt[$1] > lost_attempts &&
exposed[attempt[$1]] > 0 {
	complain("an outstanding Call was marshalled again, and lost its MRs")
	exposed[attempt[$1]] = 0
}

# An MR that belongs to no task is the client's padding, which stays.
event == "xprtrdma_mr_fastreg" && $1 in attempt {
	attempt_of[mr] = attempt[$1]
	exposed[attempt[$1]]++
}

event == "xprtrdma_mr_reminv" { fenced(mr) }

event ~ /^xprtrdma_wc_li/ {
	if (value("status") == "SUCCESS")
		fenced(mr)
	else
		flushed[mr] = 1
}

event == "svcrdma_test_done" && value("status") == "0" &&
value("xid") in attempt && exposed[attempt[value("xid")]] > 0 {
	complain("a call returned with memory that was not invalidated (RFC 8166 4.5.4)")
}

event == "xprtrdma_mr_map" {
	if (mr in flushed)
		complain("an MR was used again after its invalidation had failed")
	if (mr in mapped)
		complain("an MR was mapped twice")
	mapped[mr] = 1
}

event == "xprtrdma_mr_unmap" { delete mapped[mr] }

event == "rpcrdma_client_register" { watching[value("device"), value("index")] = 1 }
event == "rpcrdma_client_unregister" { delete watching[value("device"), value("index")] }

END {
	for (mr in mapped)
		complain("an MR's DMA mapping was not undone")
	for (connection in watching)
		complain("a connection still waits to hear of its device's removal")
	exit failed
}
