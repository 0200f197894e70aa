/** The calls of WASI preview 1 that hats makes on files. Each returns nothing, or throws. */
import type { Descriptor, Descriptors, Place } from "./descriptors.js";
import { bytesOfPath, fail, type BytePath } from "./file_system.js";
import type { Memory } from "./memory.js";
import { FILE_TYPES, FOLLOW_LINKS, NONBLOCKING, OPEN, RIGHTS, SEEK } from "./wasi_numbers.js";

/** Stops at the first short transfer. A pipe fills one buffer only, as a second read could block. */
function transfer(
  descriptor: Descriptor,
  way: "read" | "write",
  buffers: Uint8Array[],
  start: number | null,
): number {
  let done = 0;
  for (const buffer of buffers.filter(({ length }) => length > 0)) {
    const count = descriptor.file[way](buffer, start === null ? null : start + done);
    done += count;
    if (count < buffer.length || (way === "read" && start === null)) {
      break;
    }
  }
  return done;
}

export function descriptorCalls(memory: Memory, descriptors: Descriptors) {
  const advance =
    (way: "read" | "write") => (fd: number, buffers: number, count: number, result: number) => {
      const descriptor = descriptors.get(fd);
      const done = transfer(descriptor, way, memory.buffers(buffers, count), descriptor.position);
      if (descriptor.position !== null) {
        descriptor.position += done;
      }
      memory.put32(result, done);
    };
  const mountPoint = (fd: number): BytePath => descriptors.get(fd).mountPoint ?? fail("EBADF");

  return {
    fd_read: advance("read"),
    fd_write: advance("write"),
    fd_pread(fd: number, buffers: number, count: number, offset: bigint, result: number) {
      const descriptor = descriptors.get(fd);
      if (descriptor.position === null) {
        fail(descriptor.type === "directory" ? "EISDIR" : "ESPIPE");
      }
      if (offset < 0n) {
        fail("EINVAL");
      }
      const isPastAnyEnd = offset > BigInt(Number.MAX_SAFE_INTEGER) - 2n ** 32n;
      memory.put32(
        result,
        isPastAnyEnd
          ? 0
          : transfer(descriptor, "read", memory.buffers(buffers, count), Number(offset)),
      );
    },
    fd_seek(fd: number, offset: bigint, whence: number, result: number) {
      const descriptor = descriptors.get(fd);
      const current = descriptor.position ?? fail("ESPIPE");
      const start = {
        [SEEK.current]: () => current,
        [SEEK.end]: () => Number(descriptor.file.status().size),
      }[whence];
      const position = (start?.() ?? 0) + Number(offset);
      descriptor.position =
        Number.isSafeInteger(position) && position >= 0 ? position : fail("EINVAL");
      memory.put64(result, position);
    },
    fd_tell(fd: number, result: number) {
      memory.put64(result, descriptors.get(fd).position ?? fail("ESPIPE"));
    },
    fd_sync(fd: number) {
      descriptors.get(fd).file.sync();
    },
    fd_close(fd: number) {
      descriptors.close(fd);
    },
    fd_renumber(fd: number, to: number) {
      descriptors.renumber(fd, to);
    },
    fd_filestat_get(fd: number, result: number) {
      memory.putStatus(result, descriptors.get(fd).file.status());
    },
    /** isatty() is true for a device that has no right to seek. */
    fd_fdstat_get(fd: number, result: number) {
      const { type } = descriptors.get(fd);
      memory.put64(result, FILE_TYPES[type]);
      memory.put64(
        result + 8,
        type === "terminal" ? RIGHTS.all & ~(RIGHTS.seek | RIGHTS.tell) : RIGHTS.all,
      );
      memory.put64(result + 16, RIGHTS.all);
    },
    /** hats only ever clears O_NONBLOCK, and every read and write here waits anyway. */
    fd_fdstat_set_flags(fd: number) {
      descriptors.get(fd);
    },
    fd_prestat_get(fd: number, result: number) {
      memory.put32(result + 4, mountPoint(fd).length);
      memory.put32(result, 0);
    },
    fd_prestat_dir_name(fd: number, buffer: number, room: number) {
      memory.putBytes(buffer, room, bytesOfPath(mountPoint(fd)));
    },
    /** A full buffer tells the caller that there may be more. */
    fd_readdir(fd: number, buffer: number, room: number, cookie: bigint, result: number) {
      const descriptor = descriptors.get(fd);
      if (cookie === 0n || descriptor.entries === undefined) {
        const { files, path } = descriptors.beneath(fd, "." as BytePath);
        descriptor.entries = files.list(path);
      }
      let used = 0;
      for (let index = Number(cookie); used < room; index++) {
        const entry = descriptor.entries[index];
        if (entry === undefined) {
          break;
        }
        used += memory.putEntry(buffer + used, room - used, entry, index + 1);
      }
      memory.put32(result, used);
    },
  };
}

export function pathCalls(memory: Memory, descriptors: Descriptors) {
  const place = (fd: number, path: number, length: number): Place =>
    descriptors.beneath(fd, memory.path(path, length));

  function giveName(how: "link" | "rename", from: Place, to: Place): void {
    if (from.files !== to.files) {
      fail("EXDEV");
    }
    from.files[how](from.path, to.path);
  }

  return {
    path_open(
      fd: number,
      lookup: number,
      path: number,
      length: number,
      flags: number,
      rights: bigint,
      _inheritedRights: bigint,
      descriptorFlags: number,
      result: number,
    ) {
      const at = place(fd, path, length);
      const file = at.files.open(at.path, {
        read: (rights & RIGHTS.read) !== 0n,
        write: (rights & RIGHTS.write) !== 0n,
        create: (flags & OPEN.create) !== 0,
        exclusive: (flags & OPEN.exclusive) !== 0,
        truncate: (flags & OPEN.truncate) !== 0,
        directory: (flags & OPEN.directory) !== 0,
        follow: (lookup & FOLLOW_LINKS) !== 0,
        nonblocking: (descriptorFlags & NONBLOCKING) !== 0,
      });
      const { type } = file.status();
      memory.put32(
        result,
        descriptors.add({ file, type, position: type === "file" ? 0 : null, place: at }),
      );
    },
    path_filestat_get(fd: number, lookup: number, path: number, length: number, result: number) {
      const at = place(fd, path, length);
      memory.putStatus(result, at.files.status(at.path, (lookup & FOLLOW_LINKS) !== 0));
    },
    path_readlink(
      fd: number,
      path: number,
      length: number,
      buffer: number,
      room: number,
      result: number,
    ) {
      const at = place(fd, path, length);
      memory.put32(result, memory.putBytes(buffer, room, bytesOfPath(at.files.readLink(at.path))));
    },
    path_link(
      fd: number,
      _lookup: number,
      path: number,
      length: number,
      toFd: number,
      to: number,
      toLength: number,
    ) {
      giveName("link", place(fd, path, length), place(toFd, to, toLength));
    },
    path_rename(
      fd: number,
      path: number,
      length: number,
      toFd: number,
      to: number,
      toLength: number,
    ) {
      giveName("rename", place(fd, path, length), place(toFd, to, toLength));
    },
    /** It is imported along with unlinkat(), but no command of the module removes a directory. */
    path_remove_directory: () => fail("ENOTSUP"),
    path_unlink_file(fd: number, path: number, length: number) {
      const at = place(fd, path, length);
      at.files.unlink(at.path);
    },
  };
}
