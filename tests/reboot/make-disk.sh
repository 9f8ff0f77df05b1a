#!/usr/bin/env bash
# make-disk.sh GUEST BIN FOLDER: under fakeroot, leaves in FOLDER a `kernel`, and a `disk` with the
# tar file GUEST, the executables of BIN and the cases.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
tree=$3/tree
mkdir "$tree"
tar -C "$tree" -xf "$1"
mv "$tree"/boot/vmlinuz-* "$3/kernel"
cp -R "$2"/bg-* "$here"/../support/bin/{gate,release} "$tree/usr/local/bin"
cp -R "$here"/{cases,guest/*.sh,../support/prelude.sh} "$tree/opt"
cp "$here/guest/cases.service" "$tree/etc/systemd/system"
chmod -R a+rX "$tree"/{opt,usr/local/bin}

echo localhost >"$tree/etc/hostname"
echo '127.0.0.1 localhost' >"$tree/etc/hosts"
echo 'ada ALL=NOPASSWD: ALL' >"$tree/etc/sudoers.d/ada"
printf '%s\n' KillUserProcesses=yes UserStopDelaySec=0 >>"$tree/etc/systemd/logind.conf"
# Only time would go into these.
for unit in {getty,timers}.target {ldconfig,e2scrub_reap}.service systemd-udevd-{control,kernel}.socket \
  systemd-{udevd,udev-trigger,journal-flush,update-utmp,update-utmp-runlevel,sysusers}.service; do
  ln -s /dev/null "$tree/etc/systemd/system/$unit"
done

/sbin/mke2fs -q -t ext4 -d "$tree" "$3/disk" 1G >/dev/null
rm -rf "$tree"
