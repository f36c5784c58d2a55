#!/bin/sh
# Installs HistProb for this user: the app, its menu entry, its file type and the `histprob` command.
# `install.sh --remove` takes them away again. Neither touches projects, settings or unsaved work.
set -eu

source=$(cd "$(dirname "$0")" && pwd -P)
app="$HOME/.local/opt/histprob"
command="$HOME/.local/bin/histprob"
share="${XDG_DATA_HOME:-$HOME/.local/share}"
entry="$share/applications/histprob.desktop"
icon="$share/icons/hicolor/scalable/apps/histprob.svg"
file_type="$share/mime/packages/histprob.xml"

case "${1:-}" in
"")
    mkdir -p "${app%/*}" "${command%/*}" "${entry%/*}" "${icon%/*}" "${file_type%/*}"
    # The old version goes only once the new one is there, whole.
    rm -rf "$app.new"
    cp -RP "$source" "$app.new"
    rm -rf "$app"
    mv "$app.new" "$app"
    ln -sf "$app/histprob" "$command"
    cp "$app/histprob.svg" "$icon"
    cp "$app/histprob.xml" "$file_type"
    # The full path, since ~/.local/bin may join the PATH only at the next login.
    quoted=$(printf %s "$app/histprob" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$app/histprob.desktop" && printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
    message="HistProb is in your menu of applications. To remove it: \"$app/install.sh\" --remove"
    ;;
--remove)
    rm -rf "$app" "$command" "$entry" "$icon" "$file_type"
    message="HistProb has been removed."
    ;;
*)
    echo "Usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac

# A system without a desktop has neither tool, and no use for their work.
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
printf '%s\n' "$message"
