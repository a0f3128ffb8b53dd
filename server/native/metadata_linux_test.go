package native

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"plughost/domain/plugin"
	"plughost/server/datadir"
)

// changeMetadata tries each way to change each file, and prints a letter for each: y if it worked, and n if it was refused.
const changeMetadata = `const fs = require("fs"), path = require("path"), { uid, gid } = require("os").userInfo();
	for (const file of process.argv.slice(1)) {
		const link = process.env.TMPDIR + "/" + Math.random(), open = () => fs.openSync(file, "r");
		fs.symlinkSync(file, link);
		fs.lutimesSync(link, 5, 5), fs.lchownSync(link, uid, gid);
		process.chdir(path.dirname(file));
		console.log([
			() => fs.chmodSync(file, 0o666), () => fs.chmodSync(path.basename(file), 0o664), () => fs.chmodSync(link, 0o644),
			() => fs.chmodSync("/proc/self/fd/" + open(), 0o660), () => fs.fchmodSync(open(), 0o640),
			() => fs.chownSync(file, uid, gid), () => fs.fchownSync(open(), -1, gid),
			() => fs.utimesSync(link, 1, 1), () => fs.futimesSync(open(), 2, 2), () => fs.lutimesSync(file, 3, 4.5),
		].map((change) => { try { change(); return "y" } catch (e) { return /EPERM|EACCES/.test(e.code) ? "n" : e.code } }).join(""));
	}`

func describeFile(t *testing.T, path string) string {
	info, err := os.Stat(path)
	must(t, err)
	return fmt.Sprint(info.Mode(), " ", info.ModTime().UnixMilli())
}

func TestModesAndDatesChangeOnlyWhereAProgramMayWrite(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const host = "home/.local/share/plughost/"
	writable := []string{w.file(host + "native-data/one/6c6f63616c/data/f"), w.file("home/write/f")}
	others := []string{
		w.file(host + datadir.VaultKey), string(w.config.Dir), w.file(host + "packages/digest/main.js"), w.file("home/read/f"),
		w.file("home/write-not/f"), w.path("home/write") + "/../read/f",
	}
	w.grant(plugin.Sandbox{Read: []string{w.path("home/read")}, Write: []string{w.path("home/write")}})
	for _, file := range others {
		defer func(before string) { wantText(t, describeFile(t, file), before) }(describeFile(t, file))
	}
	printed := w.run(append([]string{w.needNode(), "-e", changeMetadata}, append(writable, others...)...)...)
	wantText(t, printed+"\n", strings.Repeat("yyyyyyyyyy\n", len(writable))+strings.Repeat("nnnnnnnnnn\n", len(others)))
	for _, file := range writable {
		wantText(t, describeFile(t, file), "-rw-r----- 4500")
	}
	// The supervisor of a root host does not lend its powers.
	wantText(t, w.shell(`chown 12345 "$1" 2>/dev/null || echo refused; touch -d @7 ~/a && cp -p ~/a ~/b && stat -c %Y ~/b`, writable[0]), "refused\n7")
}

func TestOrdinaryToolsKeepModesAndDates(t *testing.T) {
	t.Parallel()
	wantText(t, newWorld(t).shell(`set -e; cd; mkdir a out; echo x >a/f; ln -s f a/link; chmod 751 a/f; touch -d @7 a/f; touch /dev/null
		tar cf a.tar a; tar xpf a.tar -C out; cp -a a b; install -p -m 751 a/f c; gzip -k c; sed -i s/x/y/ a/f
		stat -c '%a %Y' out/a/f b/f c c.gz; stat -c %a a/f`), strings.Repeat("751 7\n", 4)+"751")
}

func TestAProgramCannotSlowAnother(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	other := strings.TrimSpace(readLine(t, w.start("/bin/sh", "-c", "echo $$; read never")))
	wantText(t, w.run(w.needNode(), "-e", `const os = require("os"); os.setPriority(19);
		try { os.setPriority(+process.argv[1], 19) } catch (e) { console.log(e.info.errno) }`, other), fmt.Sprint(-int(syscall.EPERM)))
}

func readLine(t *testing.T, process *Process) (line string) {
	_, err := fmt.Fscanln(process.Stdout, &line)
	must(t, err)
	return line
}
