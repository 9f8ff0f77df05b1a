# shellcheck shell=bash disable=SC2154
# ./dev test reboot [CASE...]: runs the scripts of cases/ in a Debian guest under QEMU, which is
# emulated and has no network. With $BG_TEST_BIN set, nothing is compiled.

[[ $(uname -m) == x86_64 ]] || { say "the guest is x86-64, and runs this machine's build"; exit 1; }
need qemu-system-x86 mmdebstrap fakeroot e2fsprogs
((EUID == 0)) || need uidmap
suite=$root/tests/reboot
guest=$("$suite/build-guest.sh")
[[ -n ${BG_TEST_BIN:-} ]] || compile release

# A case that ends the guest's run is followed, at the next boot, by after-CASE.
cases=("$@")
(($# > 0)) || cases=(logout service memory memory-limit suspend power-cut schedule shutdown)
for name in "${cases[@]}"; do
  [[ -f $suite/cases/$name.sh ]] || { say "there is no case $name in $suite/cases"; exit 2; }
done

work=$(mktemp -d -t bg-reboot-XXXXXX)
qemu=
trap '[[ -z $qemu ]] || kill -KILL "$qemu"; rm -rf "$work"' EXIT
fakeroot "$suite/make-disk.sh" "$guest" "${BG_TEST_BIN:-$build/bin}" "$work"

passed=0
# What the guest has asked to keep. Unlike its disk, this survives a power cut for certain.
kept=()

# boot CASE...: until the guest powers off or asks for a cut. Its second serial port is the report.
boot() {
  local line report
  local kernel=(root=/dev/nvme0n1 rw rootfstype=ext4 rootflags=commit=600 console=ttyS0 quiet
    panic=-1 mitigations=off no_timer_check cryptomgr.notests random.trust_cpu=on
    systemd.unit=cases.service "systemd.setenv=CASES=$(IFS=,; echo "$*")"
    "${kept[@]/#/systemd.setenv=}")
  exec {report}< <(exec qemu-system-x86_64 -accel tcg -cpu qemu64,+rdrand -smp 1 -m 512 -nodefaults -nic none \
    -display none -no-reboot -serial "file:$work/console" -serial stdio \
    -drive "file=$work/disk,format=raw,if=none,id=disk" -device nvme,drive=disk,serial=disk \
    -kernel "$work/kernel" -append "${kernel[*]}" </dev/null)
  qemu=$!
  while read -r -t 600 -u "$report" line; do
    line=${line%$'\r'}
    case $line in
      'keep '*) kept+=("${line#keep }") ;;
      cut) kill -KILL "$qemu" ;;
      *) echo "$line" ;;
    esac
    [[ $line != 'ok: '* ]] || passed=$((passed + 1))
  done
  exec {report}<&-
  kill -KILL "$qemu" 2>/dev/null || true
  wait "$qemu" 2>/dev/null || true
  qemu=
}

planned=()
for name in "${cases[@]}"; do
  planned+=("$name")
  [[ -f $suite/cases/after-$name.sh ]] || continue
  boot "${planned[@]}"
  planned=("after-$name")
done
boot "${planned[@]}"

((passed == ${#cases[@]})) || tail -n 20 "$work/console"
echo "reboot: $passed passed, $((${#cases[@]} - passed)) failed"
((passed == ${#cases[@]}))
