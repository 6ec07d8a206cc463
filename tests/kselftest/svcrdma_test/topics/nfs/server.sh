# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Start and stop nfsd, a mount and nfs-exercise. The export and the daemons other
# than rpc.gssd are set up once, and stay for the rest of the guest's life.

readonly nfsd=/proc/fs/nfsd nfs_dir=/run/nfs-selftest
readonly nfs_export=$nfs_dir/export nfs_mount=$nfs_dir/mount

nfs_is_mounted='' uses_gssd='' exerciser='' swap_file=''

# Before Linux 6.6 tmpfs has no extended attributes for users, and it never
# freezes. Large inodes hold more of their names than fit in a page.
make_export() {
	local patience=$((patience * 3))

	modprobe -a nfsd nfsv3 nfsv4 &
	modprobe -a loop ext4 && mkdir -p "$nfs_export" "$nfs_mount" &&
		mkfifo "$nfs_dir/orders" &&
		mkfs.ext4 -q -b 4096 -I 2048 -N 8192 -E nodiscard \
			-O ea_inode,^has_journal,^metadata_csum,^resize_inode \
			"$nfs_dir/image" 256M >/dev/null &&
		mount -t ext4 -o loop,noatime,noinit_itable "$nfs_dir/image" "$nfs_export" &&
		wait $! && bounded nfs-serve "$nfs_export" 1 && stop_nfsd
}

# start_nfsd THREADS: no client has state to reclaim. rpc.gssd makes its contexts
# over TCP.
start_nfsd() {
	[[ -d $nfs_export/lost+found ]] || make_export || return
	echo "${lease:-90}" >$nfsd/nfsv4leasetime &&
		echo 'rdma 20049' >$nfsd/portlist && echo 'tcp 2049' >$nfsd/portlist &&
		echo "$1" >$nfsd/threads || fail "cannot start nfsd" || return
	echo Y >/proc/fs/lockd/nlm_end_grace
	# Some kernels refuse this if the grace period has ended already.
	echo Y 2>/dev/null >$nfsd/v4_end_grace || true
}

stop_nfsd() {
	[[ ! -e $nfsd/threads ]] || bounded eval "echo 0 >$nfsd/threads"
}

# mount_export VERSION[,OPTIONS]
mount_export() {
	local options=sec=sys${1#"${1%%,*}"} server=$SVCRDMA_TEST_ADDR
	local tries=1 patience=$patience

	if [[ $1 == *sec=krb5* ]]; then
		# A very slow guest is refused its first contexts, which go over TCP.
		options=${1#*,} tries=4 patience=$((patience * 3))
		bounded krb5-serve || return
		uses_gssd=1
	fi
	[[ $1 != *proto=rdma6* ]] || server=[$SVCRDMA_TEST_ADDR6]
	until bounded nfs-mount "${1%%,*}" "$server:$nfs_export" "$nfs_mount" \
		"retry=0,$options"; do
		[[ ! $hung ]] && ((--tries)) || return
		retried "$problem"
		problem=''
	done
	nfs_is_mounted=1
}

start_exerciser() {
	exec {answers}< <(
		exec nfs-exercise "$nfs_mount" "$nfs_export" <"$nfs_dir/orders" 2>&1
	)
	exerciser=$!
	exec {orders}>"$nfs_dir/orders"
}

# order WORD: await_answer must follow.
order() {
	[[ $exerciser ]] || start_exerciser
	echo "$1" >&"$orders"
	ordered=$1
}

await_answer() {
	local answer

	read -rt $((patience * 2)) -u "$answers" answer
	(($? <= 128)) || hung=1
	[[ $answer != ok ]] || return 0
	[[ ! $hung ]] || answer="$ordered: no end after $((patience * 2)) seconds"
	answer=${answer:-$ordered: nfs-exercise has died}
	[[ ! $hung ]] && is_known "$answer" && cut_short=1 && return 1
	fail "$answer"
}

# exercise WORD: as for nfs-exercise.
exercise() {
	order "$1" && await_answer
}

stop_exerciser() {
	[[ $exerciser ]] || return 0
	exec {orders}>&-
	read -rt "$patience" -u "$answers" _
	(($? <= 128)) || hung=1
	exec {answers}<&-
	wait "$exerciser"
	exerciser=''
}

unmount_export() {
	local mounts

	stop_exerciser
	echo unmounting >"$tracing/trace_marker"
	slurp mounts /proc/self/mounts
	[[ $mounts != *" $nfs_mount "* ]] || bounded umount -i "$nfs_mount"
}

# find_process NAME: set $pid.
find_process() {
	local name

	for pid in /proc/[0-9]*; do
		read -r name 2>/dev/null <"$pid/comm" || continue
		[[ $name != "$1" ]] || { pid=${pid#/proc/} && return; }
	done
	fail "$1 is not running"
}

# While it runs, every NFSv4 mount manages its state with krb5i.
stop_gssd() {
	local pid

	[[ $uses_gssd ]] || return 0
	uses_gssd=''
	find_process rpc.gssd && kill "$pid" && eventually "$patience" test ! -e "/proc/$pid/exe"
}

stop_swapping() {
	local file=$swap_file

	swap_file=''
	[[ ! $file ]] || bounded swapoff "$file"
}

stop_nfs() {
	nfs_is_mounted=''
	stop_swapping && unmount_export && stop_gssd && stop_nfsd
}
