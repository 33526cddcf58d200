#!/usr/bin/env bash
# unpack-mlir.sh VERSION FOLDER unpacks Debian unstable's MLIR into FOLDER, with the newer C library
# that it needs. apt keeps its state in that folder, so the system's packages are left alone.
set -euo pipefail
version=$1
folder=$(realpath -m "$2")
[[ -f $folder/complete ]] && exit

fail() { echo "dev: cannot fetch MLIR $version: $*" >&2; exit 1; }

command -v apt-get >/dev/null ||
  fail "this is not Debian. Install it, and use plain CMake as docs/engines.md shows"
mirror=$(apt-get indextargets --no-release-info --format '$(SITE) $(RELEASE) $(REPO_URI)' \
  'Component: main' |
  awk -v release="$(. /etc/os-release && echo "${VERSION_CODENAME:-}")" \
    '($2 == release || $2 == "stable") && $1 ~ /debian$/ && !found++ { print $3 }')
[[ -n $mirror ]] || fail "the system's apt sources name no Debian mirror"

state=$folder/apt
rm -rf "$folder/usr" "$state"
mkdir -p "$state/lists/partial" "$state/archives/partial" "$state/none"
touch "$state/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" \
  >"$state/sources.list"
private_apt() {
  apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" \
    -o "Dir::Etc::sourcelist=$state/sources.list" -o "Dir::Etc::sourceparts=$state/none" \
    -o "Dir::Etc::preferencesparts=$state/none" -o "APT::Sandbox::User=$(id -un)" \
    -c <(printf '#clear %s;\n' APT::Update::Post-Invoke{,-Success} APT::Default-Release) "$@"
}

echo "dev: unpacking MLIR $version from Debian unstable into $folder (1.7 GB)" >&2
private_apt update --error-on=any || fail "apt cannot read Debian unstable from $mirror"
private_apt install --yes --download-only --no-install-recommends "libmlir-$version-dev" \
  "llvm-$version-dev" "mlir-$version-tools" libomp5 patchelf || fail "the download failed"
for package in "$state"/archives/*.deb; do
  dpkg-deb --extract "$package" "$folder"
done
rm -r "$state"

# These two links are what a program needs to run on the unpacked libraries.
loader=$(echo "$folder"/usr/lib/*-linux-gnu/ld-linux*)
ln -sfn "$loader" "$folder/loader"
ln -sfn "$(dirname "$loader")" "$folder/libraries"
patch_elf() { "$loader" --library-path "$folder/libraries" "$folder/usr/bin/patchelf" "$@"; }
# A library with a search path of its own ignores the program's.
for library in "$folder"/libraries/lib{LLVM,MLIR}.so."$version".*; do
  patch_elf --remove-rpath "$library"
done
for tool in "$folder/usr/lib/llvm-$version/bin"/*; do
  [[ ! -L $tool && $(head -c 4 "$tool") == $'\x7fELF' ]] || continue
  patch_elf --set-interpreter "$folder/loader" --force-rpath \
    --set-rpath "$folder/libraries:$folder/usr/lib/llvm-$version/lib" "$tool"
done
sed -i "s|\"/usr/lib/|\"$folder/usr/lib/|" "$folder/usr/lib/llvm-$version/bin/lit"
touch "$folder/complete"
