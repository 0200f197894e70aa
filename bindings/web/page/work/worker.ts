/** The worker: it runs the module, on files that it reads in slices. */
import { messageOf } from "../../runtime/file_system.js";
import { captureCommand, FileTree, LinesSession, type Program } from "../../runtime/index.js";
import type { NamedFile } from "../inputs/item.js";
import { check } from "./check.js";
import { gunzip } from "./gunzip.js";
import type { Calls, Reply, Start } from "./messages.js";
import { release } from "./release.js";

const PROGRESS_EVERY_MS = 100;

function reply(message: Reply): void {
  postMessage(message);
}

const reader = new FileReaderSync();

function bytesOf(contents: Blob): Uint8Array {
  try {
    return new Uint8Array(reader.readAsArrayBuffer(contents));
  } catch {
    throw new Error("it may have been changed or moved after you added it; add it again");
  }
}

function treeOf(files: NamedFile[]): FileTree {
  // Chrome gives a file that has gone the size 0. It would never be read, and so seem emptied.
  for (const { path, contents } of files.filter((file) => file.contents.size === 0)) {
    try {
      bytesOf(contents);
    } catch (error) {
      throw new Error(`${JSON.stringify(path)}: cannot read: ${messageOf(error)}`);
    }
  }
  let toldAt = -Infinity;
  const sliced = files.map(({ path, contents }) => ({
    path,
    size: contents.size,
    read: (offset: number, length: number) => bytesOf(contents.slice(offset, offset + length)),
    release,
  }));
  return new FileTree(sliced, {
    onProgress(bytesRead, bytesInAll) {
      if (performance.now() - toldAt >= PROGRESS_EVERY_MS) {
        toldAt = performance.now();
        reply({ progress: { bytesRead, bytesInAll } });
      }
    },
  });
}

function callsOf(program: Program): Calls {
  let session: LinesSession | undefined;
  const closeSession = () => {
    session?.close();
    session = undefined;
  };
  return {
    check(job) {
      closeSession();
      return check(program, treeOf(job.files), job);
    },
    command({ args, files }) {
      const { exitCode, stdout, stderr } = captureCommand(program, args, { files: treeOf(files) });
      return { exitCode, stdout: new TextDecoder().decode(stdout), stderr };
    },
    lines({ request, files }) {
      if (files !== undefined) {
        closeSession();
      }
      session ??= new LinesSession(program, { files: treeOf(files ?? []) });
      return session.request(request);
    },
  };
}

async function start({ module, shipped }: Start): Promise<Calls> {
  return callsOf({
    module: await WebAssembly.compile(await gunzip(module).arrayBuffer()),
    shipped,
  });
}

onmessage = ({ data }: MessageEvent<Start>) => {
  const started = start(data);
  onmessage = async ({ data: [name, question] }: MessageEvent<[keyof Calls, never]>) => {
    try {
      reply({ answer: (await started)[name](question) });
    } catch (error) {
      reply({ error: messageOf(error) });
    }
  };
};
