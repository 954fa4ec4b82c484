<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-pinnscope-session">
    <comment>pinnscope session</comment>
    <icon name="pinnscope"/>
    <glob pattern="*.pinnscope"/>
  </mime-type>
</mime-info>
