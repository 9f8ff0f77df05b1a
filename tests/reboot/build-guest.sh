#!/usr/bin/env bash
# Installs a small Debian into a tar file, unless it is in the cache, and prints that file's path.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/bg-dev
guest=$cache/guest-$(cksum <"${BASH_SOURCE[0]}" | cut -d ' ' -f 1).tar
mkdir -p "$cache"
exec 9>"$guest.lock"
flock 9

if [[ ! -f $guest ]]; then
  echo "Installing a guest, once, into $cache" >&2
  # The cloud kernel has ext4, NVMe and suspend built in, so it needs no modules and no initrd.
  # shellcheck disable=SC2016
  INITRD=No mmdebstrap --quiet --variant=essential --architectures=amd64 --format=tar \
    --include=linux-image-cloud-amd64,systemd-sysv,libpam-systemd,dbus,sudo,procps,sqlite3 \
    --dpkgopt='path-exclude=/lib/modules/*/kernel/*' \
    --dpkgopt='path-exclude=/usr/share/'{doc,locale,man}'/*' \
    --customize-hook='chroot "$1" useradd --create-home --shell /bin/bash ada' \
    bookworm "$guest.partial" >&2
  mv "$guest.partial" "$guest"
fi
echo "$guest"
