#include "support.h"

#include "base/hex.h"

#include <stdlib.h>

/* The secret key of count 0 in falcon512-KAT.rsp, published by the Falcon team with their round 3
 * submission to NIST. */
static const char kat_secret[] =
    "59044102f3cfbe1be03c144102f7ef75fbef83043f7cfc20c20beec007de3f041fbf0bff401041030c40040fae7e"
    "103f7e100085fc013d1410c80c2f000810461c2f480bee8017d17f07f1411ba24013c1bdf83dc407d17e07c13917"
    "f0f9044045fc40bd0ff07d07ef0003dfc1f3cffd1fc03fefc0b8fc6e7b0bbdbd0fe0be17d14307effe0fbfc6f81f"
    "bff43ec1f87041d42083ec3dc2f4407bf84ec4140fc403f037f3fec013e0fee02180082f83fbe07bffe043f40ec6"
    "ffb1bf200007ffbffa0fff6ffbce83ebfebefc0ffdf3f103fc6f3ff0500a18718308007d03f200e4213bf04ffd17"
    "d000f0017a17f180e04fff07dec2244048148e8704503ee06f86080243f81fff03bf4003f07ef3de02fbffc00420"
    "c1f40fbdf0707e043ff5ffd0000430400c4f49f4207c142f80ec3e010bff7c13f07ff85f7f17e07c17ff33fc4ec3"
    "03ffbcffeec41830ff0831bdf45f05f06fc503b0c0f84e4013e100e7e1441450c2fbeebc0c0fbefc60bcffef3cfb"
    "df4303ef800bf2be0bf001f01f43f41ffe08517b001141e00144f7ef8007cebdffff4213a0b9f8a0fe04103c17e0"
    "820bb1c30c30c00ffffc00007d18017cff90c3101e7e103040fc4fbe04213e07af80ffefc80fbfbd0810bcfb8fbc"
    "087fb8fff1010c2e81002f3ef3bf01f07e41fbc07f2c0fb8f43f401c5d81ffcebe07c07e0bf17eebee830c514003"
    "ff7ef3e08403d1ffffe105f840c20bdf0607fffef46e7efff08000400de830000f3f82ef9d82e84efff3cec4e81e"
    "01002103102efc080f3b0801041bae42f7f040f83ec31010031bc0410faff9f0004010133a089ffef7be8317a002"
    "0fef010052ba04107e100f821c2f41f44f4ef7b000f02e41f82f380830fe08a1f707ff82ec7f42e81004041103e8"
    "307b13d0fdff8f830f9fc5ffcd7e040f410fffb9f423750860c11c5ffa144ec0080f02dc0f420820450790020bcf"
    "80efffbcec4fbff4200afc00c02060c004303ef81ffa104107e4117af01f81202fc1e44143ffe206eb3e881bb13f"
    "13920403ff7a000144102e7ffc2143e7ff4af3f13f07e181dc317e240f4500303f2dddcf1e1513e3ef15e8dc1309"
    "e50aee03efdc17081706fd03e6ece4f30ebd1909051906e90ce806eb0b19e719effbf10d0df1dc0cf6f1f4f8fefb"
    "e9f9550e2107fcdccbdfe9f4f7ee1af8142115f910002af2f5ff141ada220aecfe040cef0b29eb201930f2d3e401"
    "e5deeff4ddea17f1fe141217f81c36050109f8f61f02dd19f90310c7f40208e9052c3942f8fff2ccf9fdf83cfa12"
    "dc091c0d02f00411f5281e40d7f92dba11d73d04c10bfd13e617110af3ed05f6cfe705e0f70e1ff80533fc120c00"
    "2ce81ff52638190fe3fed6f0fbbb23e6f408ef32220b13dd27f007e5fa00d72614f0e302210707ec111e070e2a03"
    "2df91de3fce800f1f9f2f7fe170101180412cbd1e90019f2011522daeaed13f8e5f425dcef24e01ce614e7dcec01"
    "f2f4f914f4010107ed26e2e9df0bf5f007ea07fafbc6d7e607fafcfd270dfd0d17fc4ef0ee00071aecde09f8f215"
    "e113f80209ccf308d7e6251ece0edfed0cc9f4050b2714f61bf703f0ebf104010debfbf21afc1bf01823fedefaf7"
    "f807e3f3020aeb01fe19eee8e90d00e5faed1efdf628e5f0e6f0fc13f4fb05fb0b09ea0a0e08ee13293212e90ce4"
    "fef223f4ff030bebed1b402ed2f6171102bc0cf9e9f335ed0c01faf0fefae41df0050a162c11171cd90bee211218"
    "edfafa0f03f4171412f319d60b01faee1f2823f0d6ef12d6dfeafbfc170decda06e7ced500031e";

void falcon_kat_secret(uint8_t secret[HATS_FALCON_SECRET_SIZE]) {
    REQUIRE(hats_hex_decode(hats_bytes_of(kat_secret), secret, HATS_FALCON_SECRET_SIZE));
}

hats_falcon_basis falcon_kat_basis(void) {
    uint8_t secret[HATS_FALCON_SECRET_SIZE];
    falcon_kat_secret(secret);
    hats_falcon_basis basis;
    REQUIRE(hats_falcon_basis_decode((hats_bytes){secret, sizeof secret}, &basis));
    return basis;
}

hats_falcon_random falcon_seeded_random(uint64_t seed) {
    uint8_t bytes[8];
    hats_store_le(bytes, seed, sizeof bytes);
    hats_falcon_random random;
    hats_falcon_random_seed(&random, (hats_bytes){bytes, sizeof bytes});
    return random;
}

size_t falcon_count_from(const char *variable, size_t fallback) {
    const char *text = getenv(variable);
    return text != NULL ? (size_t)strtoull(text, NULL, 10) : fallback;
}

void falcon_visit_nodes(hats_complex *node, size_t m, size_t wanted,
                        void (*visit)(hats_complex *node)) {
    if (m == wanted) {
        visit(node);
    } else {
        falcon_visit_nodes(node + m, m / 2, wanted, visit);
        falcon_visit_nodes(node + m + hats_falcon_subtree_length(m / 2), m / 2, wanted, visit);
    }
}
