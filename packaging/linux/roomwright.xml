<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-roomwright">
    <comment>Roomwright project</comment>
    <glob pattern="*.roomwright"/>
  </mime-type>
  <mime-type type="application/x-aria-vrs">
    <comment>Aria recording</comment>
    <glob pattern="*.vrs"/>
  </mime-type>
</mime-info>
