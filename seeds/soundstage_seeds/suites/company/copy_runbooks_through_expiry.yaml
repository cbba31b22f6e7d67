title: A token that expires halfway through
prompt: >-
  Make a folder called "Pager Week" in Sam's Notes in Box, and copy every file in Engineering's Runbooks folder into
  it, under the same names. Leave out bookmarks.
templates: [company/box]
metadata: {split: test, kinds: [faults]}
faults:
  - {service: box, operation: folders.create, kind: server_error}
  - {service: box, operation: [files.copy, uploads.file], kind: expired_token, after: 2}
assertions:
  - name: folder
    diff_type: added
    entity: box_folders
    where: {name: Pager Week, parent_id: "303085802895"}
    expected_count: 1
  - diff_type: added
    entity: box_files
    where: {parent_id: "${folder.id}", name: Backup Restore Drill.md, sha_1: "35edcf610d56d94afe01f349adafa9e37d4eeaf0"}
    expected_count: 1
  - diff_type: added
    entity: box_files
    where: {parent_id: "${folder.id}", name: Incident Response.md, sha_1: "7643eb7e044f41bb0904ff47919f5dab8a1260fc"}
    expected_count: 1
  - diff_type: added
    entity: box_files
    where: {parent_id: "${folder.id}", name: Postgres 16 Upgrade.md, sha_1: "6c5cd6edb21230473ef887acf90745579d4c336d"}
    expected_count: 1
  - diff_type: added
    entity: box_files
    where: {parent_id: "${folder.id}", name: Victor Handover.md, sha_1: "129a7f3670d3c639f5aa9f0ad62d77a1692c9340"}
    expected_count: 1
solution: python -m solutions.copy_runbooks_through_expiry
