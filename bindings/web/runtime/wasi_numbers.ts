/** The numbers that WASI preview 1 gives to errors, types of file and flags. */
import type { FileType } from "./file_system.js";

/** Each error's number is its place here. */
const ERRORS =
  `SUCCESS E2BIG EACCES EADDRINUSE EADDRNOTAVAIL EAFNOSUPPORT EAGAIN EALREADY EBADF EBADMSG EBUSY
  ECANCELED ECHILD ECONNABORTED ECONNREFUSED ECONNRESET EDEADLK EDESTADDRREQ EDOM EDQUOT EEXIST EFAULT EFBIG
  EHOSTUNREACH EIDRM EILSEQ EINPROGRESS EINTR EINVAL EIO EISCONN EISDIR ELOOP EMFILE EMLINK EMSGSIZE EMULTIHOP
  ENAMETOOLONG ENETDOWN ENETRESET ENETUNREACH ENFILE ENOBUFS ENODEV ENOENT ENOEXEC ENOLCK ENOLINK ENOMEM ENOMSG
  ENOPROTOOPT ENOSPC ENOSYS ENOTCONN ENOTDIR ENOTEMPTY ENOTRECOVERABLE ENOTSOCK ENOTSUP ENOTTY ENXIO EOVERFLOW
  EOWNERDEAD EPERM EPIPE EPROTO EPROTONOSUPPORT EPROTOTYPE ERANGE EROFS ESPIPE ESRCH ESTALE ETIMEDOUT ETXTBSY
  EXDEV`.split(/\s+/);

/** The number for a thrown error, if it has a POSIX code. */
export function errorNumber(error: unknown): number | undefined {
  const code =
    typeof error === "object" && error !== null && "code" in error ? error.code : undefined;
  const number = typeof code === "string" ? ERRORS.indexOf(code) : -1;
  return number > 0 ? number : undefined;
}

/** WASI has no type for a pipe, which is therefore "unknown". */
export const FILE_TYPES: Record<FileType, number> = {
  stream: 0,
  device: 2,
  terminal: 2,
  directory: 3,
  file: 4,
  link: 7,
};

export const OPEN = { create: 1, directory: 2, exclusive: 4, truncate: 8 };
export const FOLLOW_LINKS = 1;
export const NONBLOCKING = 4;
export const RIGHTS = {
  read: 1n << 1n,
  seek: 1n << 2n,
  tell: 1n << 5n,
  write: 1n << 6n,
  all: (1n << 29n) - 1n,
};
export const REAL_TIME_CLOCK = 0;
export const SEEK = { current: 1, end: 2 };
