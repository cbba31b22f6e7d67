# rclone's commands on the company's Drive, with no configuration but what `soundstage run` gives.
set -eux
cd "$(mktemp -d)"
export RCLONE_QUIET=true RCLONE_RETRIES=1 RCLONE_LOW_LEVEL_RETRIES=1 RCLONE_DRIVE_PACER_MIN_SLEEP=1ms
is() { [ "$1" = "$(printf "$2")" ]; }
listed() { rclone lsf -R "$@" | LC_ALL=C sort; }

mkdir -p local/inner
echo one >"local/Sam's café.txt"
echo two >local/inner/two.txt
: >local/empty
seq 1300000 >local/large.txt # past the first chunk of 8 MiB
touch -d 2020-02-03T04:05:06Z local/inner/two.txt
rclone copy local drive:Backup
rclone check --download local drive:Backup
is "$(listed drive:Backup)" "Sam's café.txt\nempty\ninner/\ninner/two.txt\nlarge.txt"
is "$(listed --fast-list drive:)" "$(listed drive:)"
is "$(TZ=UTC rclone lsf --format t drive:Backup/inner)" "2020-02-03 04:05:06"
is "$(rclone cat --offset 4 --count 3 drive:Backup/large.txt)" "3\n4"
rclone about --json drive: | grep -E '"used": [0-9]{7}'

echo changed >local/inner/two.txt
rm local/large.txt
mv local/empty local/renamed
rclone sync --track-renames local drive:Backup
rclone check local drive:Backup
is "$(listed --drive-trashed-only --files-only drive:Backup)" large.txt

rclone mkdir drive:Kept
rclone copy drive:Backup/inner drive:Kept/copied
rclone move drive:Backup/inner drive:Kept/moved
rclone moveto "drive:Backup/Sam's café.txt" drive:Kept/one.txt
rclone delete drive:Backup
is "$(listed drive:Backup)" ""
rclone purge --drive-use-trash=false drive:Backup
rclone backend shortcut drive: Kept/one.txt Kept/shortcut.txt
is "$(rclone cat drive:Kept/shortcut.txt)" one
rclone link drive:Kept/one.txt | grep -F https://drive.google.com/open?id=

# rclone itself never gives two files one name.
original=$(rclone lsf --format i drive:Kept/moved)
curl -fsS -H "Authorization: Bearer $GOOGLE_ACCESS_TOKEN" -H "Content-Type: application/json" -d '{"name": "two.txt"}' \
  "https://www.googleapis.com/drive/v3/files/$original/copy"
is "$(listed drive:Kept/moved)" "two.txt\ntwo.txt"
rclone dedupe newest drive:Kept
is "$(listed --files-only drive:Kept)" "copied/two.txt\nmoved/two.txt\none.txt\nshortcut.txt"

mkdir office
printf 'Sum\n=1+2\n' >office/Table.csv
echo Voilà >office/Letter.txt
rclone copy --drive-import-formats csv,txt --drive-export-formats csv,txt office drive:Office
is "$(listed drive:Office)" "Letter.docx\nTable.xlsx"
is "$(rclone cat --drive-export-formats csv drive:Office/Table.csv)" 'Sum\r\n3'
rclone copy drive:Office exported
rclone copy --drive-import-formats docx,xlsx exported drive:Again
rclone cat --drive-export-formats txt drive:Again/Letter.txt | grep Voilà
rclone copy --drive-shared-with-me drive: theirs
test -s "theirs/Checkout team/Cycle 4 look-back.docx"

shared=drive,team_drive=$(rclone backend drives drive: | sed -n 's/.*"id": "\(.*\)".*/\1/p' | head -1)
rclone copy local/inner "$shared:Draft specs"
rclone lsf -R --fast-list "$shared:" | grep -Fx "Draft specs/two.txt"
is "$(rclone cat "$shared:Draft specs/two.txt")" changed
