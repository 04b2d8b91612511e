#!/bin/sh
# Gives the bundle in this folder a menu entry, an icon and the .puzzlebox files, for this user.
# "install.sh remove" takes them away again. Keep the folder where it is.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/puzzlebox.desktop
kind=$data/mime/packages/puzzlebox.xml
icon=$data/icons/hicolor/scalable/apps/puzzlebox.svg

if [ "${1:-}" = remove ]; then
    rm -f "$entry" "$kind" "$icon"
else
    mkdir -p "${entry%/*}" "${kind%/*}" "${icon%/*}"
    cp "$here/puzzlebox.svg" "$icon"
    cat > "$entry" <<END
[Desktop Entry]
Type=Application
Name=Puzzlebox
Comment=Test language models the way labs test animals
Exec="$here/puzzlebox" %f
Icon=puzzlebox
Categories=Science;Education;
MimeType=application/x-puzzlebox;
END
    cat > "$kind" <<END
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-puzzlebox">
    <comment>Puzzlebox study</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="puzzlebox"/>
    <glob pattern="*.puzzlebox"/>
  </mime-type>
</mime-info>
END
    echo "Puzzlebox is now in the applications menu."
fi
# Desktops without these two tools notice the change at the next login.
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
