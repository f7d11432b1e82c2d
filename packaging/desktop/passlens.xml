<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-passlens-trace">
    <comment>PassLens trace</comment>
    <icon name="passlens"/>
    <glob pattern="*.passlens"/>
  </mime-type>
  <mime-type type="application/x-spirv">
    <comment>SPIR-V module</comment>
    <glob pattern="*.spv"/>
    <magic><match type="little32" offset="0" value="0x07230203"/></magic>
  </mime-type>
  <mime-type type="application/x-dxil">
    <comment>DXIL container</comment>
    <glob pattern="*.dxil"/>
    <magic><match type="string" offset="0" value="DXBC"/></magic>
  </mime-type>
  <mime-type type="text/x-hlsl">
    <comment>HLSL source</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.hlsl"/>
  </mime-type>
  <mime-type type="text/x-spirv-assembly">
    <comment>SPIR-V assembly</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.spvasm"/>
  </mime-type>
</mime-info>
