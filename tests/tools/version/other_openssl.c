/* Preloaded, it stands for a libcrypto that was updated after the build. */
__attribute__((visibility("default"))) const char *OpenSSL_version(int type);

const char *OpenSSL_version(int type) {
    (void)type;
    return "OpenSSL 9.8.7";
}
