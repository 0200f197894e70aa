<?xml version="1.0" encoding="UTF-8"?>
<bundle format="1">
  <vendor>acme</vendor>
  <licence name="Apache-2.0"/>
  <stage id="quirk" version="1.0.0" abi-major="1" abi-minor="0">
    <binary platform="linux-x86_64" path="linux-x86_64/quirk-1.0.0.so" certification="linux-x86_64/quirk-1.0.0.so.certification.json"/>
  </stage>
  <file path="linux-x86_64/quirk-1.0.0.so" size="14336" sha3-256="196d442d9f2ccd18e5ab1ccbcce8d75d18285840f2978cfdaa3e86cf7137267e"/>
  <file path="linux-x86_64/quirk-1.0.0.so.certification.json" size="3102" sha3-256="40366c8044359878abe7799b45e3dcd8e8c3f8cec41b7f58bc81ce6f6b0ddcf0"/>
</bundle>
