# Runs $1 as the leader of a new session. Beside it waits a watcher whose input closes if Readback is killed.
watch() {
  read -r _ <&3
  # Members of this session that have left its process group.
  for process in /proc/[0-9]*; do
    # shellcheck disable=SC2086 # The fields after the name become $1, $2 and so on.
    read -r stat <"$process/stat" && set -- ${stat##*) } && [ "$4" = $$ ] && [ "$3" != $$ ] && kill -KILL "${process#/proc/}"
  done
  kill -KILL 0
}
exec 3<&0
(watch >/dev/null 2>&1 &)
exec bash -c "$1" 2>&1 </dev/null 3<&-
