target_sources(hats PRIVATE conformance/case.c conformance/verifier.c)
