<?xml version="1.0"?>
<!--
  NICO, the Neuro-Inspired COmpanion of the Knowledge Technology group, University of Hamburg.
  Joint names, offsets, axes and angle limits are the real robot's, and effort and velocity are
  those of its MX-64 motors. Shapes, masses, the fingers' limits and the eye mounts are this
  project's own estimates. Metres, radians, kilograms.
-->
<robot name="nico">
  <material name="shell"><color rgba="0.92 0.92 0.9 1"/></material>
  <material name="frame"><color rgba="0.2 0.21 0.24 1"/></material>
  <material name="rubber"><color rgba="0.42 0.43 0.46 1"/></material>
  <material name="pupil"><color rgba="0.03 0.03 0.04 1"/></material>
  <material name="white"><color rgba="1 1 1 1"/></material>
  <material name="lip"><color rgba="0.75 0.42 0.4 1"/></material>
  <link name="torso">
    <inertial>
      <origin xyz="0.01 0 0.64"/>
      <mass value="7"/>
      <inertia ixx="0.057" iyy="0.057" izz="0.057" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.012 0 0.695" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.135 0.19 0.17"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.005 0 0.585" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.115 0.15 0.14"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.003 0 0.53" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.12 0.18 0.065"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.079 0 0.71" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.012 0.075 0.045"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.012 0 0.64" rpy="0 0 0"/>
      <geometry><box size="0.135 0.19 0.28"/></geometry>
    </collision>
  </link>
  <joint name="head_z" type="revolute">
    <parent link="torso"/>
    <child link="neck"/>
    <origin xyz="0.00128 -0.00021 0.75631" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.124" upper="3.142" effort="6" velocity="6.6"/>
  </joint>
  <link name="neck">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="0.3"/>
      <inertia ixx="0.00012" iyy="0.00012" izz="0.00012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.045" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.055 0.055 0.1"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="head_y" type="revolute">
    <parent link="neck"/>
    <child link="head"/>
    <origin xyz="0 0.023 0.0745" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.553" upper="1.379" effort="6" velocity="6.6"/>
  </joint>
  <link name="head">
    <inertial>
      <origin xyz="0 -0.023 0.07"/>
      <mass value="1.2"/>
      <inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.005 -0.023 0.085" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.18 0.175 0.17"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.024 -0.023 0.045" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.135 0.14 0.125"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.092 -0.023 0.05" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.018 0.018 0.016"/></geometry>
      <material name="shell"/>
    </visual>
    <visual>
      <origin xyz="0.083 -0.023 0.022" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.012 0.04 0.008"/></geometry>
      <material name="lip"/>
    </visual>
    <visual>
      <origin xyz="0.081 0.011 0.076" rpy="0 0 0.35"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.02 0.042 0.042"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0.088 0.012 0.075" rpy="0 0 0.3"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.012 0.025 0.025"/></geometry>
      <material name="pupil"/>
    </visual>
    <visual>
      <origin xyz="0.085 0.013 0.108" rpy="-0.28 0 0.4"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.008 0.036 0.006"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 0.062 0.07" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.045 0.022 0.05"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0.081 -0.057 0.076" rpy="0 0 -0.35"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.02 0.042 0.042"/></geometry>
      <material name="white"/>
    </visual>
    <visual>
      <origin xyz="0.088 -0.058 0.075" rpy="0 0 -0.3"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.012 0.025 0.025"/></geometry>
      <material name="pupil"/>
    </visual>
    <visual>
      <origin xyz="0.085 -0.059 0.108" rpy="0.28 0 -0.4"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.008 0.036 0.006"/></geometry>
      <material name="rubber"/>
    </visual>
    <visual>
      <origin xyz="0 -0.108 0.07" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.045 0.022 0.05"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.005 -0.023 0.08" rpy="0 0 0"/>
      <geometry><sphere radius="0.09"/></geometry>
    </collision>
  </link>
  <!-- An eye looks along its x axis, with z up. -->
  <link name="left_eye"/>
  <joint name="left_eye_mount" type="fixed">
    <parent link="head"/>
    <child link="left_eye"/>
    <origin xyz="0.097 0.011 0.075" rpy="0 0 0"/>
  </joint>
  <link name="right_eye"/>
  <joint name="right_eye_mount" type="fixed">
    <parent link="head"/>
    <child link="right_eye"/>
    <origin xyz="0.097 -0.057 0.075" rpy="0 0 0"/>
  </joint>
  <joint name="l_shoulder_z" type="revolute">
    <parent link="torso"/>
    <child link="left_shoulder"/>
    <origin xyz="0.02678 0.04949 0.74881" rpy="0 0 0.01962"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.309" upper="0.95993" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_shoulder">
    <inertial>
      <origin xyz="0.01 0 0.02"/>
      <mass value="0.15"/>
      <inertia ixx="6e-05" iyy="6e-05" izz="6e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.015 0.02 0.02" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.06 0.06 0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="l_shoulder_y" type="revolute">
    <parent link="left_shoulder"/>
    <child link="left_collarbone"/>
    <origin xyz="0.02244 0.02257 0.037" rpy="0 -0.00445 -0.01954"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.74533" upper="0.5236" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_collarbone">
    <inertial>
      <origin xyz="0 0.04 0"/>
      <mass value="0.2"/>
      <inertia ixx="0.00018" iyy="0.00018" izz="0.00018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0.06 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.08 0.105 0.08"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="l_arm_x" type="revolute">
    <parent link="left_collarbone"/>
    <child link="left_upper_arm"/>
    <origin xyz="0.0245 0.07366 -0.02285" rpy="0.00068 -0.05128 -3e-05"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.51844" upper="2.05949" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_upper_arm">
    <inertial>
      <origin xyz="-0.029 0.01 -0.08"/>
      <mass value="0.4"/>
      <inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.029 0.008 -0.085" rpy="0.06 0.06 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.062 0.062 0.15"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.029 0.008 -0.085" rpy="0 0 0"/>
      <geometry><capsule radius="0.031" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="l_elbow_y" type="revolute">
    <parent link="left_upper_arm"/>
    <child link="left_forearm"/>
    <origin xyz="-0.03458 0.02307 -0.16986" rpy="0 0.05598 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="1.745" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_forearm">
    <inertial>
      <origin xyz="0 -0.01 -0.06"/>
      <mass value="0.3"/>
      <inertia ixx="0.00048" iyy="0.00048" izz="0.00048" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.01 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.05 0.052 0.05"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 -0.0102 -0.072" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.054 0.054 0.125"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 -0.0102 -0.055" rpy="0 0 0"/>
      <geometry><capsule radius="0.027" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="l_wrist_z" type="revolute">
    <parent link="left_forearm"/>
    <child link="left_wrist"/>
    <origin xyz="0 -0.0102 -0.12555" rpy="3.14159 0 0.0287"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.396" upper="1.396" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_wrist">
    <inertial>
      <origin xyz="0 0 0.035"/>
      <mass value="0.12"/>
      <inertia ixx="4.8e-05" iyy="4.8e-05" izz="4.8e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.002 0.002 0.035" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.044 0.036 0.08"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0.002 0.002 0.033" rpy="0 0 0"/>
      <geometry><capsule radius="0.022" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="l_wrist_x" type="revolute">
    <parent link="left_wrist"/>
    <child link="left_palm"/>
    <origin xyz="0.02342 0.00605 0.07084" rpy="0.46094 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.87267" upper="0" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_palm">
    <inertial>
      <origin xyz="-0.019 0.004 0.02"/>
      <mass value="0.1"/>
      <inertia ixx="4e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.019 0.003 0.018" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.052 0.024 0.054"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.019 0.003 0.018" rpy="0 0 0"/>
      <geometry><box size="0.052 0.024 0.054"/></geometry>
    </collision>
  </link>
  <joint name="l_indexfingers_x" type="revolute">
    <parent link="left_palm"/>
    <child link="left_index_base"/>
    <origin xyz="-0.00144 0.00623 0.04" rpy="2.49295 0.0629 0"/>
    <axis xyz="0.99794 -0.017 -0.06187"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_index_base">
    <inertial>
      <origin xyz="-0.005 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_indexfinger_1st_x" type="revolute">
    <parent link="left_index_base"/>
    <child link="left_index_middle"/>
    <origin xyz="-0.00951 0 -0.016" rpy="-0.09524 0 0"/>
    <axis xyz="0.99794 -0.017 -0.06187"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_index_middle">
    <inertial>
      <origin xyz="0.00231 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.00231 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.00231 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_indexfinger_2nd_x" type="revolute">
    <parent link="left_index_middle"/>
    <child link="left_index_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="0.99794 -0.017 -0.06187"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_index_tip">
    <inertial>
      <origin xyz="0.00962 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.00962 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.00962 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="l_ringfingers_x" type="revolute">
    <parent link="left_palm"/>
    <child link="left_ring_base"/>
    <origin xyz="-0.03618 0.00623 0.04057" rpy="2.49951 -0.0629 0"/>
    <axis xyz="0.99805 0.00234 0.06236"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_ring_base">
    <inertial>
      <origin xyz="0.005 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_ringfinger_1st_x" type="revolute">
    <parent link="left_ring_base"/>
    <child link="left_ring_middle"/>
    <origin xyz="-0.00951 0 -0.016" rpy="-0.09525 0 0"/>
    <axis xyz="0.99805 0.00234 0.06236"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_ring_middle">
    <inertial>
      <origin xyz="0.01671 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.01671 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.01671 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_ringfinger_2nd_x" type="revolute">
    <parent link="left_ring_middle"/>
    <child link="left_ring_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="0.99805 0.00234 0.06236"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_ring_tip">
    <inertial>
      <origin xyz="0.02842 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.02842 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.02842 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="l_thumb_x" type="revolute">
    <parent link="left_palm"/>
    <child link="left_thumb_base"/>
    <origin xyz="-0.028 0.0199 0.00842" rpy="-1.13053 0 -3.14159"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_thumb_base">
    <inertial>
      <origin xyz="-0.008 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.008 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.008 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_thumb_1st_x" type="revolute">
    <parent link="left_thumb_base"/>
    <child link="left_thumb_middle"/>
    <origin xyz="-0.00951 0 -0.016" rpy="-0.09525 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_thumb_middle">
    <inertial>
      <origin xyz="0.00151 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.00151 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.00151 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="l_thumb_2nd_x" type="revolute">
    <parent link="left_thumb_middle"/>
    <child link="left_thumb_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="left_thumb_tip">
    <inertial>
      <origin xyz="0.01102 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.01102 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.01102 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="l_hip_z" type="revolute">
    <parent link="torso"/>
    <child link="left_pelvis"/>
    <origin xyz="0.01078 0.05479 0.51921" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.69813" upper="0.69813" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_pelvis">
    <inertial>
      <origin xyz="0 0 -0.02"/>
      <mass value="0.2"/>
      <inertia ixx="8e-05" iyy="8e-05" izz="8e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="l_hip_x" type="revolute">
    <parent link="left_pelvis"/>
    <child link="left_hip"/>
    <origin xyz="-0.046 0 -0.0414" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.22173" upper="0.41888" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_hip">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.00036" iyy="0.00036" izz="0.00036" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.08 0.075 0.08"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="l_hip_y" type="revolute">
    <parent link="left_hip"/>
    <child link="left_thigh"/>
    <origin xyz="0.0692 0.0261 0" rpy="0 0.01821 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.57" upper="0.69813" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_thigh">
    <inertial>
      <origin xyz="-0.025 -0.026 -0.1"/>
      <mass value="1.6"/>
      <inertia ixx="0.0058" iyy="0.0058" izz="0.0058" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.027 -0.026 -0.11" rpy="0 0.17 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.088 0.085 0.21"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.027 -0.026 -0.11" rpy="0 0.17 0"/>
      <geometry><capsule radius="0.043" length="0.15"/></geometry>
    </collision>
  </link>
  <joint name="l_knee_y" type="revolute">
    <parent link="left_thigh"/>
    <child link="left_shank"/>
    <origin xyz="-0.04826 0.0018 -0.21464" rpy="0 -0.01905 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.53589" upper="1.29154" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_shank">
    <inertial>
      <origin xyz="0.02 -0.026 -0.1"/>
      <mass value="1.2"/>
      <inertia ixx="0.0043" iyy="0.0043" izz="0.0043" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.026 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.068 0.07 0.068"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.018 -0.026 -0.115" rpy="0 -0.14 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.074 0.072 0.2"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.018 -0.026 -0.1" rpy="0 -0.14 0"/>
      <geometry><capsule radius="0.036" length="0.16"/></geometry>
    </collision>
  </link>
  <joint name="l_ankle_y" type="revolute">
    <parent link="left_shank"/>
    <child link="left_ankle"/>
    <origin xyz="0.03924 0 -0.21647" rpy="0 0.00084 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.7854" upper="0.7854" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_ankle">
    <inertial>
      <origin xyz="0 -0.026 0"/>
      <mass value="0.3"/>
      <inertia ixx="0.00012" iyy="0.00012" izz="0.00012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.005 -0.026 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.055 0.055 0.055"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="l_ankle_x" type="revolute">
    <parent link="left_ankle"/>
    <child link="left_foot"/>
    <origin xyz="-0.0709 -0.0261 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" effort="6" velocity="6.6"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0.075 0 -0.025"/>
      <mass value="0.4"/>
      <inertia ixx="0.00064" iyy="0.00064" izz="0.00064" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.075 0 -0.027" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.17 0.085 0.036"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.075 0 -0.027" rpy="0 0 0"/>
      <geometry><box size="0.17 0.085 0.036"/></geometry>
    </collision>
  </link>
  <joint name="r_shoulder_z" type="revolute">
    <parent link="torso"/>
    <child link="right_shoulder"/>
    <origin xyz="0.02678 -0.04991 0.74881" rpy="0 0 -0.20444"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.309" upper="0.95993" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_shoulder">
    <inertial>
      <origin xyz="0.01 0 0.02"/>
      <mass value="0.15"/>
      <inertia ixx="6e-05" iyy="6e-05" izz="6e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.015 -0.02 0.02" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.06 0.06 0.06"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="r_shoulder_y" type="revolute">
    <parent link="right_shoulder"/>
    <child link="right_collarbone"/>
    <origin xyz="0.02621 -0.01806 0.037" rpy="0 0 0.20444"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-0.5236" upper="1.74533" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_collarbone">
    <inertial>
      <origin xyz="0 -0.04 0"/>
      <mass value="0.2"/>
      <inertia ixx="0.00018" iyy="0.00018" izz="0.00018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.06 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/ball.obj" scale="0.08 0.105 0.08"/></geometry>
      <material name="shell"/>
    </visual>
  </link>
  <joint name="r_arm_x" type="revolute">
    <parent link="right_collarbone"/>
    <child link="right_upper_arm"/>
    <origin xyz="0.0245 -0.07366 -0.02285" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-2.05949" upper="1.51844" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_upper_arm">
    <inertial>
      <origin xyz="-0.023 -0.01 -0.08"/>
      <mass value="0.4"/>
      <inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.023 -0.008 -0.085" rpy="-0.06 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.062 0.062 0.15"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.023 -0.008 -0.085" rpy="0 0 0"/>
      <geometry><capsule radius="0.031" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="r_elbow_y" type="revolute">
    <parent link="right_upper_arm"/>
    <child link="right_forearm"/>
    <origin xyz="-0.023 -0.024 -0.1732" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.745" upper="0" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_forearm">
    <inertial>
      <origin xyz="0 0.01 -0.06"/>
      <mass value="0.3"/>
      <inertia ixx="0.00048" iyy="0.00048" izz="0.00048" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0.01 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.05 0.052 0.05"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0 0.0102 -0.072" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.054 0.054 0.125"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0 0.0102 -0.055" rpy="0 0 0"/>
      <geometry><capsule radius="0.027" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="r_wrist_z" type="revolute">
    <parent link="right_forearm"/>
    <child link="right_wrist"/>
    <origin xyz="0 0.0102 -0.12605" rpy="0 0 0.02895"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.396" upper="1.396" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_wrist">
    <inertial>
      <origin xyz="0 0 -0.035"/>
      <mass value="0.12"/>
      <inertia ixx="4.8e-05" iyy="4.8e-05" izz="4.8e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.002 0.002 -0.035" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.044 0.036 0.08"/></geometry>
      <material name="frame"/>
    </visual>
    <collision>
      <origin xyz="0.002 0.002 -0.033" rpy="0 0 0"/>
      <geometry><capsule radius="0.022" length="0.04"/></geometry>
    </collision>
  </link>
  <joint name="r_wrist_x" type="revolute">
    <parent link="right_wrist"/>
    <child link="right_palm"/>
    <origin xyz="0.02342 0.00605 -0.07034" rpy="-0.4331 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0.87267" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_palm">
    <inertial>
      <origin xyz="-0.019 0.004 -0.02"/>
      <mass value="0.1"/>
      <inertia ixx="4e-05" iyy="4e-05" izz="4e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.019 0.003 -0.018" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.052 0.024 0.054"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.019 0.003 -0.018" rpy="0 0 0"/>
      <geometry><box size="0.052 0.024 0.054"/></geometry>
    </collision>
  </link>
  <joint name="r_indexfingers_x" type="revolute">
    <parent link="right_palm"/>
    <child link="right_index_base"/>
    <origin xyz="-0.00114 0.00623 -0.04" rpy="-0.5781 0.0629 -3.14159"/>
    <axis xyz="0.99802 0.00963 0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_index_base">
    <inertial>
      <origin xyz="0.005 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_indexfinger_1st_x" type="revolute">
    <parent link="right_index_base"/>
    <child link="right_index_middle"/>
    <origin xyz="-0.0005 0 -0.016" rpy="-0.09525 0 0"/>
    <axis xyz="0.99802 0.00963 0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_index_middle">
    <inertial>
      <origin xyz="0.0077 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.0077 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.0077 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_indexfinger_2nd_x" type="revolute">
    <parent link="right_index_middle"/>
    <child link="right_index_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="0.99802 0.00963 0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_index_tip">
    <inertial>
      <origin xyz="0.0104 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.0104 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.0104 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="r_ringfingers_x" type="revolute">
    <parent link="right_palm"/>
    <child link="right_ring_base"/>
    <origin xyz="-0.03588 0.00623 -0.04057" rpy="-0.56985 -0.0629 -3.14159"/>
    <axis xyz="0.99802 -0.00963 -0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_ring_base">
    <inertial>
      <origin xyz="-0.005 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.005 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_ringfinger_1st_x" type="revolute">
    <parent link="right_ring_base"/>
    <child link="right_ring_middle"/>
    <origin xyz="-0.0005 0 -0.016" rpy="-0.09524 0 0"/>
    <axis xyz="0.99802 -0.00963 -0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_ring_middle">
    <inertial>
      <origin xyz="-0.0067 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0067 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.0067 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_ringfinger_2nd_x" type="revolute">
    <parent link="right_ring_middle"/>
    <child link="right_ring_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="0.99802 -0.00963 -0.06212"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_ring_tip">
    <inertial>
      <origin xyz="-0.0084 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.0084 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="-0.0084 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="r_thumb_x" type="revolute">
    <parent link="right_palm"/>
    <child link="right_thumb_base"/>
    <origin xyz="-0.0275 0.0199 -0.00842" rpy="1.9155 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_thumb_base">
    <inertial>
      <origin xyz="0.008 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.008 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.008 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_thumb_1st_x" type="revolute">
    <parent link="right_thumb_base"/>
    <child link="right_thumb_middle"/>
    <origin xyz="-0.0005 0 -0.016" rpy="-0.09525 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_thumb_middle">
    <inertial>
      <origin xyz="0.0085 0 -0.008"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.0085 0 -0.008" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.028"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.0085 0 -0.008" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.012"/></geometry>
    </collision>
  </link>
  <joint name="r_thumb_2nd_x" type="revolute">
    <parent link="right_thumb_middle"/>
    <child link="right_thumb_tip"/>
    <origin xyz="0 0 -0.016" rpy="-0.10961 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-1.309" upper="0" effort="0.3" velocity="6.6"/>
  </joint>
  <link name="right_thumb_tip">
    <inertial>
      <origin xyz="0.009 0 -0.012"/>
      <mass value="0.01"/>
      <inertia ixx="6.4e-07" iyy="6.4e-07" izz="6.4e-07" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.009 0 -0.012" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/digit.obj" scale="0.016 0.016 0.032"/></geometry>
      <material name="rubber"/>
    </visual>
    <collision>
      <origin xyz="0.009 0 -0.012" rpy="0 0 0"/>
      <geometry><capsule radius="0.008" length="0.016"/></geometry>
    </collision>
  </link>
  <joint name="r_hip_z" type="revolute">
    <parent link="torso"/>
    <child link="right_pelvis"/>
    <origin xyz="0.01078 -0.05521 0.51921" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.69813" upper="0.69813" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_pelvis">
    <inertial>
      <origin xyz="0 0 -0.02"/>
      <mass value="0.2"/>
      <inertia ixx="8e-05" iyy="8e-05" izz="8e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="r_hip_x" type="revolute">
    <parent link="right_pelvis"/>
    <child link="right_hip"/>
    <origin xyz="-0.046 0 -0.0414" rpy="0.00051 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.41888" upper="1.22173" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_hip">
    <inertial>
      <origin xyz="0.05 0 0"/>
      <mass value="0.4"/>
      <inertia ixx="0.00036" iyy="0.00036" izz="0.00036" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.055 0 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.08 0.075 0.08"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="r_hip_y" type="revolute">
    <parent link="right_hip"/>
    <child link="right_thigh"/>
    <origin xyz="0.0692 0.0261 0" rpy="0 0.01799 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5708" upper="0.5585" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_thigh">
    <inertial>
      <origin xyz="-0.025 -0.026 -0.1"/>
      <mass value="1.6"/>
      <inertia ixx="0.0058" iyy="0.0058" izz="0.0058" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.027 -0.026 -0.11" rpy="0 0.17 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.088 0.085 0.21"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="-0.027 0.026 -0.11" rpy="0 0.17 0"/>
      <geometry><capsule radius="0.043" length="0.15"/></geometry>
    </collision>
  </link>
  <joint name="r_knee_y" type="revolute">
    <parent link="right_thigh"/>
    <child link="right_shank"/>
    <origin xyz="-0.04826 0.0001 -0.21464" rpy="0 -0.01762 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.53589" upper="1.29154" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_shank">
    <inertial>
      <origin xyz="0.02 -0.026 -0.1"/>
      <mass value="1.2"/>
      <inertia ixx="0.0043" iyy="0.0043" izz="0.0043" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 -0.026 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.068 0.07 0.068"/></geometry>
      <material name="frame"/>
    </visual>
    <visual>
      <origin xyz="0.018 -0.026 -0.115" rpy="0 -0.14 0"/>
      <geometry><mesh filename="shapes/limb.obj" scale="0.074 0.072 0.2"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.018 0.026 -0.1" rpy="0 -0.14 0"/>
      <geometry><capsule radius="0.036" length="0.16"/></geometry>
    </collision>
  </link>
  <joint name="r_ankle_y" type="revolute">
    <parent link="right_shank"/>
    <child link="right_ankle"/>
    <origin xyz="0.03924 -0.052 -0.21647" rpy="0 -0.00029 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.7854" upper="0.7854" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_ankle">
    <inertial>
      <origin xyz="0 0.026 0"/>
      <mass value="0.3"/>
      <inertia ixx="0.00012" iyy="0.00012" izz="0.00012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="-0.005 0.026 0" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/knob.obj" scale="0.055 0.055 0.055"/></geometry>
      <material name="frame"/>
    </visual>
  </link>
  <joint name="r_ankle_x" type="revolute">
    <parent link="right_ankle"/>
    <child link="right_foot"/>
    <origin xyz="-0.0709 0.0261 0" rpy="-0.01498 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.7854" upper="0.7854" effort="6" velocity="6.6"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0.075 0 -0.025"/>
      <mass value="0.4"/>
      <inertia ixx="0.00064" iyy="0.00064" izz="0.00064" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0.075 0 -0.027" rpy="0 0 0"/>
      <geometry><mesh filename="shapes/block.obj" scale="0.17 0.085 0.036"/></geometry>
      <material name="shell"/>
    </visual>
    <collision>
      <origin xyz="0.075 0 -0.027" rpy="0 0 0"/>
      <geometry><box size="0.17 0.085 0.036"/></geometry>
    </collision>
  </link>
  <!-- The middle of the left index finger's pad; z points along the finger. -->
  <link name="left_fingertip"/>
  <joint name="left_fingertip_mount" type="fixed">
    <parent link="left_index_tip"/>
    <child link="left_fingertip"/>
    <origin xyz="0.0096 0 -0.02" rpy="3.14159 0 0"/>
  </joint>
</robot>
