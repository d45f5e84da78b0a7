<?xml version='1.0' encoding='utf-8'?>
<BIF VERSION="0.3">
  <NETWORK>
    <NAME>harbour</NAME>
    <VARIABLE TYPE="nature">
      <NAME>ferry</NAME>
      <OUTCOME>prompt</OUTCOME>
      <OUTCOME>late</OUTCOME>
      <OUTCOME>cancelled</OUTCOME>
      <PROPERTY />
    </VARIABLE>
    <VARIABLE TYPE="nature">
      <NAME>queue</NAME>
      <OUTCOME>short</OUTCOME>
      <OUTCOME>long</OUTCOME>
      <PROPERTY />
    </VARIABLE>
    <VARIABLE TYPE="nature">
      <NAME>swell</NAME>
      <OUTCOME>small</OUTCOME>
      <OUTCOME>large</OUTCOME>
      <PROPERTY />
    </VARIABLE>
    <VARIABLE TYPE="nature">
      <NAME>tide</NAME>
      <OUTCOME>high</OUTCOME>
      <OUTCOME>low</OUTCOME>
      <PROPERTY />
    </VARIABLE>
    <VARIABLE TYPE="nature">
      <NAME>wind</NAME>
      <OUTCOME>calm</OUTCOME>
      <OUTCOME>fresh</OUTCOME>
      <OUTCOME>gale</OUTCOME>
      <PROPERTY />
    </VARIABLE>
    <DEFINITION>
      <FOR>ferry</FOR>
      <GIVEN>swell</GIVEN>
      <GIVEN>tide</GIVEN>
      <TABLE>0.88 0.12 0.0 0.62 0.38 0.0 0.27 0.49 0.24 0.1 0.35 0.55 </TABLE>
    </DEFINITION>
    <DEFINITION>
      <FOR>queue</FOR>
      <GIVEN>ferry</GIVEN>
      <GIVEN>wind</GIVEN>
      <TABLE>0.81 0.19 0.86 0.14 0.97 0.03 0.33 0.67 0.47 0.53 0.71 0.29 0.05 0.95 0.18 0.82 0.6 0.4 </TABLE>
    </DEFINITION>
    <DEFINITION>
      <FOR>swell</FOR>
      <GIVEN>wind</GIVEN>
      <GIVEN>tide</GIVEN>
      <TABLE>0.93 0.07 0.99 0.01 0.56 0.44 0.68 0.32 0.04 0.96 0.21 0.79 </TABLE>
    </DEFINITION>
    <DEFINITION>
      <FOR>tide</FOR>
      <TABLE>0.42 0.58 </TABLE>
    </DEFINITION>
    <DEFINITION>
      <FOR>wind</FOR>
      <TABLE>0.55 0.33 0.12 </TABLE>
    </DEFINITION>
  </NETWORK>
</BIF>
