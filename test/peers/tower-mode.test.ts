import './newest-dsh';
import '../agents/tower-mode.test';
