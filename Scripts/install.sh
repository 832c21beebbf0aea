#!/bin/sh
# Puts the built command, its completions, manual and licences under a prefix: install.sh PREFIX
set -eu
case ${1:?PREFIX is empty} in
"~"*) prefix=$HOME${1#"~"} ;;
/*) prefix=$1 ;;
*) prefix=$PWD/$1 ;;
esac
cd "$(dirname "$0")/.."
built=${AMBIT:-.build/release/ambit}
home=$prefix/lib/ambit
manual=$prefix/share/doc/ambit
umask 022

mkdir -p "$prefix/bin" "$manual/licences"

completions() {
    mkdir -p "$(dirname "$prefix/share/$2")"
    "$built" completions "$1" >"$prefix/share/$2"
}
completions bash bash-completion/completions/ambit
completions zsh zsh/site-functions/_ambit
completions fish fish/vendor_completions.d/ambit.fish

cp -R README.md CHANGELOG.md LICENSE NOTICE.md docs "$manual"
rm -r "$manual/docs/Ambit.docc"
if [ -f /usr/share/javascript/leaflet/leaflet.js ]; then
    cp /usr/share/doc/libjs-leaflet/copyright "$manual/licences/Leaflet.txt"
else
    cp .cache/leaflet/LICENSE "$manual/licences/Leaflet.txt"
fi

# macOS has Swift's runtime. On Linux it goes beside the command, since no other version of Swift would do.
if [ "$(uname)" = Linux ]; then
    # A server that is running keeps the old files.
    rm -f "$home/ambit" "$home"/*.so
    install -D "$built" "$home/ambit"
    ln -sfr "$home/ambit" "$prefix/bin/ambit"
    runtime=$(ldd "$built" | sed -n 's|.*=> \(.*\)/libswiftCore\.so .*|\1|p')
    for library in $(ldd "$built" | grep -F "=> $runtime/" | awk '{ print $1 }'); do
        install -m 644 "$runtime/$library" "$home"
    done
    strip --strip-debug "$home/ambit" "$home"/*.so
    # shellcheck disable=SC2016
    patchelf --set-rpath '$ORIGIN' "$home/ambit"
    cp "$runtime/../../../share/swift/LICENSE.txt" "$manual/licences/Swift.txt"
    cp /usr/share/doc/libicu-dev/copyright "$manual/licences/ICU.txt"
else
    install "$built" "$prefix/bin/ambit"
fi
echo "Installed $("$prefix/bin/ambit" --version) as $prefix/bin/ambit"
