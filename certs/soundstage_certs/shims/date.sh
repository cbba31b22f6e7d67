#!/bin/sh
# GNU date, on the world's time. The file in SOUNDSTAGE_CLOCK holds how many milliseconds that is ahead of the real one.
# The seal also mounts this over the real program, and keeps that and the file in /run/soundstage.
real=/run/soundstage/date
if [ ! -x "$real" ]; then
  IFS=:
  for folder in $PATH /usr/bin /bin; do
    [ -x "$folder/date" ] && [ ! -e "$folder/../clock.cjs" ] && real=$folder/date && break
  done
  unset IFS
fi
clock=${SOUNDSTAGE_CLOCK:-/run/soundstage/clock}
[ -r "$clock" ] && read -r ahead <"$clock" && moment=$("$real" +%s%3N) || exec "$real" "$@"
case $moment in *[!0-9]*) exec "$real" "$@" ;; esac # another date than GNU's
moment=$((moment + ahead))
moment=@$((moment / 1000)).$(printf %03d $((moment % 1000)))

# Take out the date to show, and keep the other arguments.
wanted=now utc='' takes_value=''
for word; do
  shift
  if [ "$takes_value" ]; then
    wanted=$word takes_value=''
    continue
  fi
  case $word in
    -u* | -Ru* | --ut* | --un*) utc=yes ;;
  esac
  case $word in
    -d | --date) takes_value=yes ;;
    -[uR]d | -uRd | -Rud) takes_value=yes && set -- "$@" "${word%d}" ;;
    --date=*) wanted=${word#*=} ;;
    -d*) wanted=${word#-d} ;;
    -[uR]d*) wanted=${word#-?d} && set -- "$@" "${word%%d*}" ;;
    -[rfs]* | -u[rfs]* | --ref* | --file* | --set*) moment='' && set -- "$@" "$word" ;; # they name their own time
    *) set -- "$@" "$word" ;;
  esac
done
[ "$moment" ] || exec "$real" "$@"
[ "$wanted" = now ] && exec "$real" -d "$moment" "$@"
case $wanted in @* | [0-9][0-9][0-9][0-9]-*) exec "$real" -d "$wanted" "$@" ;; esac

# date reads "tomorrow" from the real time, but touch reads it from the time of a file.
file=$(mktemp) || exit
trap 'rm -f "$file"' EXIT
[ "$utc" ] && export TZ=UTC0
if touch -d "$moment" "$file" && touch -r "$file" -d "$wanted" "$file" 2>/dev/null; then
  "$real" -r "$file" "$@"
else
  "$real" -d "$wanted" "$@" # for its error
fi
