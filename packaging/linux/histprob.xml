<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-histprob">
    <comment>HistProb project</comment>
    <sub-class-of type="application/json"/>
    <icon name="histprob"/>
    <glob pattern="*.histprob"/>
  </mime-type>
</mime-info>
