# Builds the libraries that the module links, for WebAssembly, and installs them under PREFIX with
# pkg-config files and their licences. Usage: make -f bindings/web/libraries/Makefile PREFIX=DIRECTORY
here := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
src := $(abspath $(PREFIX))/src
include := $(abspath $(PREFIX))/include
lib := $(abspath $(PREFIX))/lib

clang := clang $(file <$(here)/flags)
compiler := $(CMAKE_C_COMPILER_LAUNCHER) $(clang)
archiver := $(shell clang -print-prog-name=llvm-ar)
libraries := jansson yaml-0.1 libutf8proc zlib libzstd libpcre2-8 libcrypto

.DELETE_ON_ERROR:
$(PREFIX)/NOTICES.txt: $(libraries:%=$(lib)/pkgconfig/%.pc)
	{ for package in $$(grep -o '^[a-z0-9]*' $(here)/sources.txt); do \
	    printf '==== %s\n\n' $$package && cat $(src)/$$package/debian/copyright && echo; \
	done && printf '==== wasi-libc\n\n' && cat /usr/share/doc/wasi-libc/copyright; } >$@

$(src)/unpacked: $(here)/sources.txt $(here)/flags $(here)/Makefile
	rm -rf $(include) $(lib)
	$(here)/fetch $(src)
	mkdir -p $(include) $(lib)/pkgconfig
	touch $@

# $(call describe,PACKAGE,LIBRARY): writes the target, a pkg-config file.
describe = printf '%s\n' 'Name: $1' 'Description: $1 for WebAssembly' \
	"Version: $$(dpkg-parsechangelog -l $(src)/$1/debian/changelog -S Version | sed 's/.*://; s/[^0-9]*\([0-9.]*[0-9]\).*/\1/')" \
	'Cflags: -I$${pcfiledir}/../../include' 'Libs: -L$${pcfiledir}/.. -l$2' >$@

# $(call build,PACKAGE,LIBRARY,FLAGS AND SOURCES,HEADERS): for those that need no build system.
define build
cd $(src)/$1 && cp $4 $(include) && $(compiler) -O2 -DNDEBUG -w -I$(include) -c $3 && \
    $(archiver) rcsD $(lib)/lib$2.a *.o
$(call describe,$1,$2)
endef

$(lib)/pkgconfig/jansson.pc: $(src)/unpacked
	sed 's/@json_inline@/inline/; s/@json_have_long_long@/1/; s/@json_have_[a-z_]*@/0/' \
	    $(src)/jansson/src/jansson_config.h.in >$(include)/jansson_config.h
	printf '#define %s 1\n' HAVE_STDINT_H HAVE_UNISTD_H >$(src)/jansson/src/jansson_private_config.h
	$(call build,jansson,jansson,-DHAVE_CONFIG_H -Isrc src/*.c,src/jansson.h)

$(lib)/pkgconfig/yaml-0.1.pc: $(src)/unpacked
	$(call build,libyaml,yaml,-DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5 \
	    '-DYAML_VERSION_STRING="0.2.5"' src/api.c src/parser.c src/reader.c src/scanner.c,include/yaml.h)

$(lib)/pkgconfig/libutf8proc.pc: $(src)/unpacked
	$(call build,utf8proc,utf8proc,utf8proc.c,utf8proc.h)

$(lib)/pkgconfig/zlib.pc: $(src)/unpacked
	$(call build,zlib,z,adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c,zlib.h zconf.h)

$(lib)/pkgconfig/libzstd.pc: $(src)/unpacked
	$(call build,libzstd,zstd,-DZSTD_TRACE=0 lib/common/*.c lib/decompress/*.c,lib/zstd.h lib/zstd_errors.h)

pcre2_parts := auto_possess chartables compile context error extuni find_bracket match match_data \
	newline ord2utf pattern_info script_run string_utils study tables ucd valid_utf xclass
$(lib)/pkgconfig/libpcre2-8.pc: $(src)/unpacked
	cd $(src)/pcre2/src && cp config.h.generic config.h && cp pcre2.h.generic pcre2.h && \
	    cp pcre2_chartables.c.dist pcre2_chartables.c
	$(call build,pcre2,pcre2-8,-DHAVE_CONFIG_H -DHAVE_MEMMOVE -DSUPPORT_UNICODE -DPCRE2_CODE_UNIT_WIDTH=8 \
	    $(pcre2_parts:%=src/pcre2_%.c),src/pcre2.h)

# Every digest and every kind of key that a certificate may be signed with stays in, so that the
# module and a native hats accept the same time stamps. __ELF__ makes it call getentropy.
# buildinf.h records the date and the compiler's command, which must be the same for every builder.
openssl_omits := asm async autoload-config dso engine legacy module pic posix-io secure-memory shared sock \
	tests threads ui-console aria bf camellia cast chacha cmac cmp comp ct des dh idea ocb ocsp \
	poly1305 rc2 rc4 scrypt seed siphash siv sm4 srp
$(lib)/pkgconfig/libcrypto.pc: $(src)/unpacked
	cd $(src)/openssl && ./Configure linux-generic32 $(openssl_omits:%=no-%) --with-rand-seed=getrandom \
	    'CC=$(clang)' AR=$(archiver) ARFLAGS=rcD RANLIB=true \
	    'CFLAGS=-Os -w -DNO_SYSLOG -D__ELF__ -D_WASI_EMULATED_GETPID' >/dev/null
	SOURCE_DATE_EPOCH=0 $(MAKE) -s -C $(src)/openssl build_generated crypto/buildinf.h >/dev/null
	$(MAKE) -s -C $(src)/openssl libcrypto.a 'CC=$(compiler)'
	cp $(src)/openssl/libcrypto.a $(lib)
	mkdir -p $(include)/openssl && cp $(src)/openssl/include/openssl/*.h $(include)/openssl
	$(call describe,openssl,crypto)
