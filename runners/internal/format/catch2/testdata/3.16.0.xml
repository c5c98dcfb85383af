<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="c" rng-seed="1464829377" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="Sums" filename="c.cc" line="6">
    <BenchmarkResults name="sum 10" samples="5" resamples="100" iterations="679" clockResolution="34.1412" estimatedDuration="169750">
      <!-- All values in nano seconds -->
      <mean value="35.8798" lowerBound="24.8018" upperBound="46.1432" ci="0.95"/>
      <standardDeviation value="12.5101" lowerBound="7.74904" upperBound="15.3824" ci="0.95"/>
      <outliers variance="0.783548" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="a very long name that Catch2 has to wrap over more lines than the three that hold the figures of one benchmark, and then some more 100" samples="5" resamples="100" iterations="261" clockResolution="34.1412" estimatedDuration="170955">
      <!-- All values in nano seconds -->
      <mean value="203.359" lowerBound="158.323" upperBound="219.313" ci="0.95"/>
      <standardDeviation value="30.7991" lowerBound="3.10799" upperBound="39.7944" ci="0.95"/>
      <outliers variance="0.378202" lowMild="0" lowSevere="1" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="an_unbroken_name_that_is_longer_than_the_column_is" samples="5" resamples="100" iterations="73" clockResolution="34.1412" estimatedDuration="172280">
      <!-- All values in nano seconds -->
      <mean value="121.392" lowerBound="121.068" upperBound="121.742" ci="0.95"/>
      <standardDeviation value="0.344879" lowerBound="0.159752" upperBound="0.463054" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="std::vector&lt;std::pair&lt;int,int>>::push_back(value)/1024" samples="5" resamples="100" iterations="158" clockResolution="34.1412" estimatedDuration="170640">
      <!-- All values in nano seconds -->
      <mean value="135.604" lowerBound="128.03" upperBound="138.267" ci="0.95"/>
      <standardDeviation value="5.17454" lowerBound="0.032123" upperBound="6.5268" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="Other" filename="c.cc" line="10">
    <Section name="small" filename="c.cc" line="10">
      <BenchmarkResults name="sum 10" samples="5" resamples="100" iterations="1763" clockResolution="34.1412" estimatedDuration="167485">
        <!-- All values in nano seconds -->
        <mean value="20.9349" lowerBound="19.0323" upperBound="24.6581" ci="0.95"/>
        <standardDeviation value="3.7016" lowerBound="0.0584396" upperBound="4.59915" ci="0.95"/>
        <outliers variance="0.384007" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="Broken" filename="c.cc" line="11">
    <BenchmarkResults name="throws">
      <failed message="no device"/>
    </BenchmarkResults>
    <Exception filename="c.cc" line="11">
      no device
    </Exception>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="Late" filename="c.cc" line="12">
    <BenchmarkResults name="asserts">
      <Expression success="false" type="REQUIRE" filename="c.cc" line="12">
        <Original>
          n==1
        </Original>
        <Expanded>
          0 == 1
        </Expanded>
      </Expression>
      <failed message="{ nested assertion failed }"/>
    </BenchmarkResults>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="Skipped" filename="c.cc" line="13">
    <Skip filename="c.cc" line="13">
      not here
    </Skip>
    <OverallResult success="true" skips="1"/>
  </TestCase>
  <OverallResults successes="0" failures="2" expectedFailures="0" skips="1"/>
  <OverallResultsCases successes="2" failures="2" expectedFailures="0" skips="1"/>
</Catch2TestRun>
