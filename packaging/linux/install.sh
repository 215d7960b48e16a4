#!/bin/sh
# Puts this folder's Roomwright in the user's menu, and has it open projects and Aria recordings.
set -eu

folder=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/mime/packages"
escaped=$(printf '%s' "$folder" | sed 's/[&|\\]/\\&/g')
sed "s|@FOLDER@|$escaped|" "$folder/roomwright.desktop" >"$data/applications/roomwright.desktop"
cp "$folder/roomwright.xml" "$data/mime/packages/"
! command -v update-mime-database >/dev/null || update-mime-database "$data/mime"
! command -v update-desktop-database >/dev/null || update-desktop-database "$data/applications"
